# Gives an uncaught exception an exit code of its own. Ruby loads this before the program.

at_exit do
  if $! && !$!.is_a?(SystemExit)
    STDERR.print $!.full_message(highlight: false)
    STDOUT.flush unless STDOUT.closed?
    exit! 113
  end
end
