find_package(pegtl REQUIRED)
pilot_layer(lang)
target_include_directories(pilot_lang PRIVATE ${PROJECT_BINARY_DIR}/stdlib)
target_link_libraries(pilot_lang PRIVATE taocpp::pegtl)
