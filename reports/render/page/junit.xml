<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="reprise accept">
{{#suites}}
  <testsuite name="{{node}}" tests="{{tests}}" failures="{{failures}}">
{{#cases}}
    <testcase classname="{{node}}" name="{{name}}">{{#miss}}<failure message="{{miss}}"/>{{/miss}}</testcase>
{{/cases}}
  </testsuite>
{{/suites}}
</testsuites>
