find_package(GTest REQUIRED)
find_library(RAPIDCHECK rapidcheck REQUIRED)

weft_library(test_support tests/support
  PUBLIC weft_store PkgConfig::pq GTest::gmock ${RAPIDCHECK} PkgConfig::httplib OpenSSL::SSL)
weft_library(e2e_support e2e/support PUBLIC weft_test_support)

add_custom_target(suites)

# One program and one CTest test for a folder, so that its tests can share the servers they start.
function(weft_suite name folder label)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${ARGN} GTest::gmock_main)
  add_dependencies(suites ${name})
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 900 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

if(WEFT_TESTS)
  foreach(folder metrics base resource mesh store source sync kube action apps controller api cli)
    weft_suite(test_${folder} tests/${folder} unit weft_${folder} weft_test_support SQLite::SQLite3)
  endforeach()

  file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/e2e e2e/*)
  list(REMOVE_ITEM suites support)
  foreach(suite IN LISTS suites)
    weft_suite(e2e_${suite} e2e/${suite} e2e weft_e2e_support)
  endforeach()
endif()

if(WEFT_BENCHMARKS)
  file(GLOB sources CONFIGURE_DEPENDS tests/bench/*.cpp)
  if(sources)
    add_executable(weft_bench ${sources})
    target_link_libraries(weft_bench PRIVATE weft_e2e_support weft_api)
  endif()
endif()
