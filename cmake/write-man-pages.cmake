# Run with -P: has the command ZONELINE write its man pages into FOLDER.

file(REMOVE_RECURSE ${FOLDER})
file(MAKE_DIRECTORY ${FOLDER})
execute_process(COMMAND ${ZONELINE} help --man OUTPUT_FILE ${FOLDER}/zoneline.1 COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${ZONELINE} help --words OUTPUT_VARIABLE lines COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "\t[^\n]*\n" ";" commands "${lines}")
foreach(command ${commands})
  execute_process(COMMAND ${ZONELINE} help --man ${command} OUTPUT_FILE ${FOLDER}/zoneline-${command}.1
                  COMMAND_ERROR_IS_FATAL ANY)
endforeach()
