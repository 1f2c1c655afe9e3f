name: mixtest
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - numpy>=2.0.1,<2.5  # Later versions draw other binomials, which moves the saved figures.
  - scipy>=1.13
  - matplotlib-base>=3.9
  - pandas>=2.2.2
  - charset-normalizer>=3.3
  - joblib>=1.4
  - tqdm>=4.66
  - jupyterlab>=4.2
  - ipywidgets>=8.1
  - anywidget>=0.9
  - pytest>=8.2
  - pytest-xdist>=3.6
  - nbval>=0.11
  - nbgrader>=0.9.5
  - hypothesis>=6.100
  - numpydoc>=1.8
  - openpyxl>=3.1
  - distributed>=2024.6
  - scikit-learn>=1.6
  - pip
  - pip:
      - python-calamine>=0.12
      - -e .
