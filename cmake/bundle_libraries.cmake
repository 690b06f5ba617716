# Copies the libraries that `programs` need into `bundle`, with their licences, but for those of the C and C++
# runtimes. Each is copied under the name that is asked for: wheels have no links.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+))\\.so")
list(FILTER libraries EXCLUDE REGEX "/libtoprope[^/]*$")
file(MAKE_DIRECTORY "${bundle}")
foreach(library IN LISTS libraries)
    get_filename_component(name "${library}" NAME)
    get_filename_component(file "${library}" REALPATH)
    get_filename_component(file_name "${file}" NAME)
    file(COPY_FILE "${file}" "${bundle}/${name}")
    execute_process(COMMAND dpkg-query --search "*/${file_name}" OUTPUT_VARIABLE owner ERROR_QUIET)
    string(REGEX REPLACE ":.*" "" package "${owner}")
    if(package AND EXISTS "/usr/share/doc/${package}/copyright")
        file(COPY_FILE "/usr/share/doc/${package}/copyright" "${bundle}/${name}.copyright")
    else()
        message(WARNING "No licence was found for ${name}: add it before you pass this wheel on")
    endif()
endforeach()
