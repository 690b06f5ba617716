# Compiles each catalogue of po/. They stay out of share/locale, which slim containers strip from packages.
find_program(TOPROPE_MSGFMT msgfmt REQUIRED)
file(GLOB catalogues CONFIGURE_DEPENDS po/*.po)
foreach(catalogue IN LISTS catalogues)
    get_filename_component(language "${catalogue}" NAME_WE)
    set(folder "${PROJECT_BINARY_DIR}/po/${language}")
    file(MAKE_DIRECTORY "${folder}")
    add_custom_command(OUTPUT "${folder}/toprope.mo" DEPENDS "${catalogue}" VERBATIM
                       COMMAND "${TOPROPE_MSGFMT}" --check-format -o "${folder}/toprope.mo" "${catalogue}")
    toprope_stage("${folder}/toprope.mo" share/toprope/locale/${language}/LC_MESSAGES)
endforeach()
