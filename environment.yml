name: mixtest
channels:
  - conda-forge
dependencies:
  - python>=3.15
  - numpy>=2.6
  - scipy>=1.18
  - matplotlib-base>=3.11
  - pandas>=3.1
  - charset-normalizer>=3.5
  - joblib>=1.6
  - tqdm>=4.70
  - jupyterlab>=4.7
  - ipywidgets>=8.1
  - anywidget>=0.11
  - pytest>=9.2
  - pytest-xdist>=3.9
  - nbval>=0.11
  - nbgrader>=0.9.6
  - hypothesis>=6.179
  - numpydoc>=1.11
  - openpyxl>=3.1
  - distributed>=2027.1
  - scikit-learn>=1.10
  - pip
  - pip:
      - python-calamine>=0.12
      - -e .
