<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="judge" {{ self::totals(report.results, findings)|safe }}>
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
    {%- if loop.first && findings.is_empty() && !notes.is_empty() %}
    <system-err>{{ notes }}</system-err>
    {%- endif %}
  </testsuite>
{%- endfor %}
{%- if !findings.is_empty() %}
  <testsuite name="findings" {{ self::totals_of_findings(findings)|safe }} skipped="0">
    {%- for finding in findings %}
    <testcase name="{{ self::finding_name(findings, *loop.index0) }}" classname="findings" time="0.000">
      {%- match finding.level %}
      {%- when Level::Ok | Level::Warning -%}
      <system-out>{{ finding.level.name() }}: {{ text::visible(finding.message) }}</system-out>
      {%- when Level::Error -%}
      <failure type="error" message="{{ self::first_line(finding.message) }}">{{ text::visible(finding.message) }}</failure>
      {%- when Level::Broken -%}
      <error type="broken" message="{{ self::first_line(finding.message) }}">{{ text::visible(finding.message) }}</error>
      {%- endmatch -%}
    </testcase>
    {%- endfor %}
    {%- if !notes.is_empty() %}
    <system-err>{{ notes }}</system-err>
    {%- endif %}
  </testsuite>
{%- endif %}
</testsuites>
