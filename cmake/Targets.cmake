# weft_library(NAME FOLDER [PUBLIC ...] [PRIVATE ...]) makes weft_NAME from every source in FOLDER but main.cpp.
function(weft_library name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(weft_${name} STATIC ${sources})
  target_include_directories(weft_${name} PUBLIC ${PROJECT_SOURCE_DIR}/reconciler ${PROJECT_SOURCE_DIR})
  target_link_libraries(weft_${name} ${ARGN})
endfunction()
