# The libraries that `make compare` and `make speed` measure roomcut against. They get an environment of their own.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - pcl=1.15.1
  - open3d=0.19
  - gxx=14
  - cmake=4
  - ninja=1.13
  - eigen=5
  - libboost-devel=1.88
  - python=3.12
  - numpy=2
  - laspy=2
  - lazrs-python=0.8
  - pillow=12
  - pip
