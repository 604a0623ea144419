# conda env create -f environment.yml && conda activate polytutor && polytutor start
name: polytutor
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - ipywidgets
  - jupyterlab
  - matplotlib-base
  - nbgrader>=0.9.6
  - numpy>=2
  - pandas
  - scipy
  - sympy
  - pip
  # polytutor itself, and with it the smaller libraries that pyproject.toml lists.
  - pip:
      - .
