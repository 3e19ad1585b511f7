# Embeds each file as a string named after it, such as page_css, so that the binary needs no files
# beside it.
file(GLOB files CONFIGURE_DEPENDS *.css *.html *.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
set(entries "")
foreach(path IN LISTS files)
  cmake_path(GET path FILENAME name)
  string(MAKE_C_IDENTIFIER ${name} name)
  file(READ ${path} text)
  string(APPEND entries "constexpr const char* ${name} = R\"pilot(${text})pilot\";\n")
endforeach()
file(CONFIGURE OUTPUT report_web.inc CONTENT "@entries@" @ONLY)
