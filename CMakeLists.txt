cmake_minimum_required(VERSION 3.25)
project(weft VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "Keeps a store of typed content in step with git")

option(WEFT_TESTS "Build the unit and end-to-end tests" OFF)
option(WEFT_BENCHMARKS "Build the benchmarks" OFF)
option(WEFT_WERROR "Treat compiler warnings as errors" OFF)
set(WEFT_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

# A folder may depend only on those before it.
weft_library(metrics metrics PRIVATE prometheus-cpp::core fmt::fmt)
weft_library(base reconciler/base
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE PkgConfig::yaml spdlog::spdlog simdjson::simdjson OpenSSL::Crypto)
weft_library(resource reconciler/resource PUBLIC weft_base)
weft_library(mesh reconciler/mesh PUBLIC weft_resource weft_metrics PRIVATE simdjson::simdjson)
weft_library(store reconciler/store PUBLIC weft_mesh PRIVATE SQLite::SQLite3 ${CMAKE_DL_LIBS})
target_include_directories(weft_store SYSTEM PRIVATE ${pq_INCLUDE_DIRS})  # libpq is loaded on first use.
weft_library(source reconciler/source PUBLIC weft_mesh PRIVATE PkgConfig::git2 simdjson::simdjson)
weft_library(sync reconciler/sync PUBLIC weft_source)
weft_library(kube reconciler/kube PUBLIC weft_resource weft_metrics PRIVATE PkgConfig::httplib OpenSSL::SSL)
weft_library(action reconciler/action PUBLIC weft_sync weft_kube)
weft_library(apps reconciler/apps PUBLIC weft_mesh)
weft_library(controller reconciler/controller PUBLIC weft_mesh weft_kube)
weft_library(api reconciler/api PUBLIC weft_sync weft_action weft_apps PRIVATE PkgConfig::httplib OpenSSL::SSL)
weft_library(cli reconciler/cli PUBLIC weft_store weft_controller weft_api)
target_compile_definitions(weft_cli PRIVATE WEFT_VERSION="${PROJECT_VERSION}")

add_executable(weft reconciler/cli/main.cpp)
target_link_libraries(weft PRIVATE weft_cli)

include(cmake/Install.cmake)

if(WEFT_TESTS OR WEFT_BENCHMARKS)
  enable_testing()
  include(cmake/Tests.cmake)
endif()
