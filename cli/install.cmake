# What `cmake --install` and the .deb hold.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# All that is installed, and the Python package.
add_custom_target(product)
add_dependencies(product pilot pilot_api)
if(PILOT_PYTHON)
  add_dependencies(product pilot_python)
endif()

# The program writes its own man page and completions.
function(install_generated kind file destination)
  set(path ${PROJECT_BINARY_DIR}/generated/${file})
  add_custom_command(OUTPUT ${path} DEPENDS pilot COMMAND pilot --generate ${kind} > ${path})
  add_custom_target(pilot_${kind} ALL DEPENDS ${path})
  add_dependencies(product pilot_${kind})
  install(FILES ${path} DESTINATION ${destination})
endfunction()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated)
install_generated(man pilot.1 ${CMAKE_INSTALL_MANDIR}/man1)
install_generated(bash pilot ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install_generated(zsh _pilot ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install_generated(fish pilot.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)

install(TARGETS pilot)
install(TARGETS pilot_api EXPORT pilot FILE_SET HEADERS)
install(FILES cli/editors/pilot.tmLanguage.json DESTINATION ${CMAKE_INSTALL_DATADIR}/pilot)
install(FILES README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/pilot)
install(EXPORT pilot NAMESPACE pilot:: FILE pilotConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(generated/pilotConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/generated/pilotConfigVersion.cmake DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The pilot project")
set(CPACK_PACKAGE_DESCRIPTION "pilot fills the holes of a rule sketch from CSV demonstrations,
labelled or not, and gives the policy as text and as C.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS librsvg2-bin)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc | c-compiler, libc6-dev")
include(CPack)
