cmake_minimum_required(VERSION 3.20...4.0)
project(fastsindy LANGUAGES CXX)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  set(every_variant baseline avx2 avx512)
else()
  set(every_variant baseline)
endif()
set(FASTSINDY_VARIANTS "${every_variant}" CACHE STRING "Instruction sets to build the core for")
option(FASTSINDY_OPENMP "Use OpenMP where the compiler has it" ON)
option(FASTSINDY_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
                OUTPUT_VARIABLE pybind11_hint OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(pybind11 CONFIG REQUIRED HINTS ${pybind11_hint})
# The pinned Eigen of the build requirements; -DEigen3_DIR names a packager's own.
execute_process(COMMAND ${Python_EXECUTABLE} -m cmeel cmake
                OUTPUT_VARIABLE eigen_hint OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(Eigen3 CONFIG REQUIRED HINTS ${eigen_hint})
if(FASTSINDY_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
endif()

if(MSVC)
  set(common_flags /bigobj /utf-8)
  set(avx2_flags /arch:AVX2)
  set(avx512_flags /arch:AVX512)
else()
  set(common_flags -Wall -Wextra -Wno-ignored-attributes -fno-math-errno $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>
                   $<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized>)  # GCC 12 flags its own AVX-512 headers
  set(avx2_flags -mavx2 -mfma)
  set(avx512_flags -mavx2 -mfma -mavx512f -mavx512dq -mavx512vl)
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS cpp/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "bindings/cpu\\.cpp$")

function(add_extension name)
  pybind11_add_module(${name} NO_EXTRAS ${ARGN})
  target_include_directories(${name} PRIVATE cpp)
  target_compile_options(${name} PRIVATE ${common_flags})
  install(TARGETS ${name} DESTINATION fastsindy/_native)
endfunction()

# Eigen fixes its vector width at compile time, so each instruction set is a shared object of its own.
function(add_variant isa)
  add_extension(${isa} ${core_sources})
  target_compile_options(${isa} PRIVATE ${${isa}_flags})
  target_compile_definitions(${isa} PRIVATE EIGEN_DONT_PARALLELIZE FASTSINDY_ISA=${isa})
  target_link_libraries(${isa} PRIVATE Eigen3::Eigen)
  if(OpenMP_CXX_FOUND)
    target_link_libraries(${isa} PRIVATE OpenMP::OpenMP_CXX)
  endif()
  if(FASTSINDY_SANITIZE)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_options(${isa} PRIVATE ${sanitizers} -O1 -g1 -UNDEBUG)
    target_link_options(${isa} PRIVATE ${sanitizers})
  endif()
endfunction()

add_extension(cpu cpp/bindings/cpu.cpp)
foreach(isa IN LISTS FASTSINDY_VARIANTS)
  add_variant(${isa})
endforeach()
