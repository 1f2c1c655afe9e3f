name: mixtest
channels:
  - conda-forge
dependencies:
  - python>=3.15
  - pip
  # pyproject.toml names the libraries, and pip finds their builds for this Python.
  - pip:
      - -e .[notebooks,dask,sklearn]
