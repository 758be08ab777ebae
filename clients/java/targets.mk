# make [install-java | test-java | lint-java | bench-java | demo-shardingsphere | demo-mybatis-plus]
# docs/java.md describes them.

# Maven's own JVM is short-lived, so it does without the optimising compiler.
export MAVEN_OPTS ?= -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
MAVEN = mvn --batch-mode --no-transfer-progress --file clients/java/pom.xml
# Runs tests without the second pass, which is for Hibernate 7.
MAVEN_TEST = $(MAVEN) test-compile surefire:test@default-test

.PHONY: setup-java install-java test-java lint-java bench-java demo-shardingsphere demo-mybatis-plus

setup-java:
	@command -v javac >/dev/null || scripts/apt.sh default-jdk-headless
	@command -v mvn >/dev/null || scripts/apt.sh maven

# Puts the jar in the local Maven repository, where other projects find it.
install-java: setup-java
	$(MAVEN) --quiet install -Dmaven.test.skip

demo-shardingsphere: setup install-java
	@$(STAGED) examples/shardingsphere-orders/run.sh

demo-mybatis-plus: setup install-java
	@$(STAGED) examples/mybatis-plus-service/run.sh

# `make test-java ONLY=HibernateTest` runs one class, and no example.
test-java: setup setup-java $(if $(ONLY),,demo-shardingsphere demo-mybatis-plus)
	$(STAGED) $(if $(ONLY),$(MAVEN_TEST) '-Dtest=$(ONLY)',$(MAVEN) test)

lint-java: setup-java
	$(MAVEN) checkstyle:check

bench-java: setup setup-java
	$(STAGED) $(MAVEN_TEST) --quiet -Dtest=Benchmark -DargLine=-Xms1g
