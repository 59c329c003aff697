# An install that needs no compiler: `micromamba create -f environment.yml`, in this folder.
name: memd
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14 # onnxruntime has no wheel for 3.14 on Intel Macs
  - hnswlib>=0.8,<0.9 # PyPI has only its source
  - pip
  - pip:
      - .
