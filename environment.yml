# The conda-forge toolchain. `./dev` creates it when the system's packages are too old.
name: vkdyno
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Tools
  - gxx=15
  - clang=22.1
  - clangxx=22.1
  - clang-tools=22.1
  - cmake=4
  - ninja=1
  - ccache=4
  - mold=2
  - patchelf=0.19
  - nodejs=22
  - shellcheck=0.11
  # Libraries
  - cli11=2.7
  - doctest=2.5
  - glslang=16.6
  - libboost-devel=1.91
  - libcurl=8
  - libpng=1.6
  - libsqlite=3
  - libvulkan-headers=1.4.341
  - libvulkan-loader=1.4.341
  - nlohmann_json=3.12
  - openssl=3
  - spdlog=1.17
  - spirv-headers=1.4
  - spirv-tools=2026
  - sqlitecpp=3.3
  - vulkan-memory-allocator=3.3
  - zlib=1
  # A software GPU and the validation layer, for machines without a GPU and for the tests
  - mesa-lavapipe=26.2.3
  - vulkan-validation-layers=1.4.341
