# Listens to Minitest, test-unit and RSpec, and writes each result where `runners/reading.py` reads it.
# It requires no library, since that could load another version of a gem than the project's.
module InquestTests
  # One runner's report. Once it is open, a runner that a test starts finds no channel to claim.
  class Channel
    def self.claim(runner)
      new(runner) if ENV["INQUEST_CHANNEL"] == __dir__
    rescue SystemCallError
      nil
    end

    def initialize(runner)
      @root = ENV["INQUEST_ROOT"].dup.force_encoding("UTF-8") + "/"
      @folder = Dir.pwd
      @file = File.open(File.join(__dir__, "results-#{Time.now.strftime("%s%N")}-#{Process.pid}.jsonl"), "ab")
      @file.sync = true
      @count = 0
      ENV.delete("INQUEST_CHANNEL")
      write(runner: runner)
    end

    # The block gives the file, titles, status and error. An error in it voids the report, and the tests run on.
    def result
      file, titles, status, error = yield
      file = file ? File.expand_path(file, @folder).dup.force_encoding("UTF-8").delete_prefix(@root) : ""
      id = [file, *titles].reject(&:empty?).join(" > ")
      details = error ? { error_type: error.class.name, message: error.message.to_s[0, 4000] } : {}
      @count += 1
      write({ id: id, status: status, file: file }.merge(details))
    rescue StandardError
      write(broken: true)
    end

    def close(complete)
      write(complete: complete, missing: complete && @count.zero?)
    end

    private

    def write(event)
      @file.write("{#{event.map { |key, value| "#{json(key)}:#{json(value)}" }.join(",")}}\n")
    rescue IOError, SystemCallError
      nil # A test may have closed every descriptor.
    end

    def json(value)
      return value.to_s if [true, false].include?(value)

      text = value.to_s.dup.force_encoding("UTF-8").scrub
      "\"#{text.gsub(/["\\\x00-\x1f]/) { |character| format("\\u%04x", character.ord) }}\""
    end
  end

  module MinitestListener
    def start(*)
      @inquest = Channel.claim("minitest")
      super
    end

    def record(result)
      @inquest&.result do
        # A spec's methods are numbered by position, which changes when a test is added.
        titles = [result.klass, result.name.sub(/\Atest_\d{4}_/, "")]
        file = result.source_location.first
        next [file, titles, result.skipped? ? "skipped" : "passed"] if result.passed? || result.skipped?

        [file, titles, "failed", result.failure.error]
      end
      super
    end

    def report(*)
      @inquest&.close(true)
      super
    end
  end

  module TestUnitListener
    def run(*)
      channel = Channel.claim("test-unit")
      return super unless channel

      faults = []
      add_listener(Test::Unit::TestResult::FAULT) { |fault| faults << fault }
      add_listener(Test::Unit::TestCase::FINISHED_OBJECT) do |test|
        channel.result { inquest_result(test, faults) }
        faults.clear
      end
      super.tap { channel.close(true) }
    end

    private

    def inquest_result(test, faults)
      place = [test.method(test.method_name).source_location.first, [test.class.name.to_s, test.local_name]]
      failure = faults.find { |fault| fault.is_a?(Test::Unit::Failure) || fault.is_a?(Test::Unit::Error) }
      return [*place, "failed", failure.is_a?(Test::Unit::Error) ? failure.exception : failure] if failure

      [*place, faults.all?(Test::Unit::Notification) ? "passed" : "skipped"]
    end
  end

  module RSpecListener
    def example_finished(example)
      inquest&.result do
        outcome = example.execution_result
        pending = outcome.pending_exception ? "xfailed" : "skipped"
        status = outcome.status == :pending ? pending : outcome.status
        [example.metadata[:rerun_file_path], inquest_titles(example), status, outcome.exception]
      end
      super
    end

    def notify_non_example_exception(error, context)
      file = context[/while loading (.+)\.$/, 1]
      # A spec file that doesn't exist is missing. A library that `--require` names has no such path.
      is_absent = file&.start_with?("./", "/") && !File.exist?(file) && !File.exist?("#{file}.rb")
      inquest&.result { [file, file ? [] : [context], "error", error] } unless is_absent
      super
    end

    # RSpec finishes its report even when a test calls `exit`.
    def finish(*)
      inquest&.close(!$!.is_a?(SystemExit))
      super
    end

    private

    def inquest
      @inquest ||= Channel.claim("rspec")
    end

    # RSpec words an unnamed example after its last matcher, which changes with the outcome.
    def inquest_titles(example)
      groups = example.example_group.parent_groups.reverse.map(&:description)
      is_named = example.metadata[:description_args].any?
      [*groups, is_named ? example.description : "example #{example.metadata[:scoped_id][/\d+\z/]}"]
    end
  end

  LISTENERS = {
    "Minitest::CompositeReporter" => MinitestListener,
    "Test::Unit::UI::TestRunnerMediator" => TestUnitListener,
    "RSpec::Core::Reporter" => RSpecListener
  }.freeze
  NAME = Module.instance_method(:name)

  TracePoint.new(:end) do |point|
    listener = LISTENERS[NAME.bind(point.self).call]
    point.self.prepend(listener) if listener
  end.enable
end
