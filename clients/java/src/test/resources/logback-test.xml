<!-- The tests cause errors on purpose, and assert on the exceptions. -->
<configuration>
  <root level="OFF"/>
</configuration>
