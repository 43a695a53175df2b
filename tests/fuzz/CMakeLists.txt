# libFuzzer targets for the parsers. A project of its own, with its own flags; `./dev fuzz` runs it.
cmake_minimum_required(VERSION 3.25)
project(weft_fuzz LANGUAGES CXX)

set(FUZZ_SECONDS 600 CACHE STRING "How long each run_* target fuzzes")
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options(-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=fuzzer,address,undefined)

find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(simdjson REQUIRED)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)

set(root ${PROJECT_SOURCE_DIR}/../..)
set(sources
  base/encoding base/json base/text base/time_text base/yaml base/yaml_json base/yaml_tree
  mesh/access_rule mesh/json_text mesh/node mesh/node_reader mesh/path
  mesh/query_fields mesh/query_format mesh/query_json mesh/query_match mesh/query_parse mesh/query_pattern mesh/query_syntax
  source/code_node source/ignore_rules source/layout source/markdown_node source/node_file source/node_render
  source/json_edit source/node_text source/text_edit source/yaml_edit source/yaml_node)
list(TRANSFORM sources REPLACE "(.+)" "${root}/reconciler/\\1.cpp")
add_library(parsers STATIC ${sources})
set_target_properties(parsers PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
target_include_directories(parsers PUBLIC ${root} ${root}/reconciler)
target_link_libraries(parsers PUBLIC fmt::fmt nlohmann_json::nlohmann_json simdjson::simdjson PkgConfig::yaml)

# run_NAME fuzzes one target, and keeps its corpus for the next run. `run` does them all.
add_custom_target(run)
foreach(name code_header duration front_matter ignore_rules json_node query yaml)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE parsers)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/corpus/${name})
  add_custom_target(run_${name}
    COMMAND fuzz_${name} corpus/${name} ${PROJECT_SOURCE_DIR}/seeds/${name} -dict=${PROJECT_SOURCE_DIR}/words.dict
            -max_total_time=${FUZZ_SECONDS} -timeout=10 -artifact_prefix=${name}- -verbosity=0 -print_final_stats=1)
  add_dependencies(run run_${name})
endforeach()
