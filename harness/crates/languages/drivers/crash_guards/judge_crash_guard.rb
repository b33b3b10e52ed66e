# Tells by the exit code what exception a program died of. Ruby loads this before the program.

at_exit do
  error = $!
  if error && !error.is_a?(SystemExit)
    STDERR.puts error.full_message(highlight: false), "#{error.class}: #{error.message}"
    STDOUT.flush unless STDOUT.closed?
    # Ruby has no `assert`: a plain `raise` does its work.
    exit!(241) if error.instance_of?(RuntimeError)
    # Past the end of a file or a list Ruby gives nil, which fails only when it is used.
    used_nil = error.is_a?(TypeError) || (error.is_a?(NoMethodError) && (error.receiver.nil? rescue false))
    cannot_parse = [ArgumentError, EOFError, IndexError].any? { |kind| error.is_a?(kind) }
    cannot_parse ||= defined?(JSON::ParserError) && error.is_a?(JSON::ParserError)
    exit!(used_nil || cannot_parse ? 242 : 243)
  end
end
