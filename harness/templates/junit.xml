<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="judge" {{ self::totals(report.results.iter())|safe }}>
{%- for graded in report.results %}
  {%- let suite = self::suite_name(graded) %}
  {%- let totals = self::totals_of(graded) %}
  <testsuite name="{{ suite }}" {{ totals|safe }} skipped="{{ totals.skipped }}">
    <properties>
    {%- for (name, value) in self::properties(graded, report) %}
      <property name="{{ name }}" value="{{ value }}"/>
    {%- endfor %}
    </properties>
    {%- for test in self::tests(graded) %}
    <testcase name="{{ test.name() }}" classname="{{ suite }}" time="{{ self::seconds(test.millis()) }}">
      {%- match test.status %}
      {%- when TestStatus::Passed %}
      {%- when TestStatus::ExpectedFailure -%}
      <system-out>failed as expected: {{ test.message() }}</system-out>
      {%- when TestStatus::Skipped -%}
      <skipped message="{{ test.message() }}"/>
      {%- when TestStatus::Failure -%}
      <failure type="{{ test.verdict() }}" message="{{ test.message() }}">{{ test.explanation() }}</failure>
      {%- when TestStatus::Error -%}
      <error type="{{ test.verdict() }}" message="{{ test.message() }}">{{ test.explanation() }}</error>
      {%- endmatch -%}
    </testcase>
    {%- endfor %}
  </testsuite>
{%- endfor %}
</testsuites>
