<?php
// Gives an uncaught exception or a fatal error an exit code of its own. PHP runs this before the program.

register_shutdown_function(function () {
    $fatal = E_ERROR | E_PARSE | E_CORE_ERROR | E_COMPILE_ERROR | E_USER_ERROR | E_RECOVERABLE_ERROR;
    if ((error_get_last()['type'] ?? 0) & $fatal) exit(243);
});
