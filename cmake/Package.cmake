# `cpack` in the build folder makes a .deb for the Debian release that it runs on.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Weft project" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION
  "Weft imports repositories of JSON, YAML and Markdown files into SQLite or
PostgreSQL, types before their instances, and serves them over HTTP. It runs
as a command, on a directory of manifests, or as a Kubernetes operator.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)

# The libraries' names differ between releases, so dpkg-shlibdeps finds them. It cannot see the programs we run,
# nor the library that we load.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "git (>= 1:2.31), openssh-client, ca-certificates, libpq5 (>= 14)")

include(CPack)
