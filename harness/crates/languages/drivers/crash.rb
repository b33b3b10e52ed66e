# Tells by the exit code what exception a tool died of. The engine's check/exception.rs lists the codes.

at_exit do
  error = $!
  if error && !error.is_a?(SystemExit)
    $stderr.puts error.full_message(highlight: false), "#{error.class}: #{error.message}"
    # Ruby has no `assert`: a plain `raise` does its work.
    exit!(241) if error.instance_of?(RuntimeError)
    # Past the end of a file or a list Ruby gives nil, which fails only when it is used.
    used_nil = error.is_a?(TypeError) || (error.is_a?(NoMethodError) && error.receiver.nil?)
    cannot_parse = [ArgumentError, EOFError, IndexError].any? { |kind| error.is_a?(kind) }
    cannot_parse ||= defined?(JSON::ParserError) && error.is_a?(JSON::ParserError)
    exit!(used_nil || cannot_parse ? 242 : 243)
  end
end
