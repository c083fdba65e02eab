<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.millrace</groupId>
    <artifactId>millrace-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>millrace-state</artifactId>
  <description>Paged off-heap maps and timers.</description>

  <properties>
    <module.name>io.millrace.state</module.name>
    <!-- A thread that asks for a C2 compilation allocates the class's string constants, at a moment that depends on the load. GarbageTest would count them. -->
    <test.flags>${brief.flags}</test.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.agrona</groupId>
      <artifactId>agrona</artifactId>
    </dependency>
  </dependencies>

  <!-- This module names sun.misc.Unsafe. JDK 17 can be told not to warn of that, and later ones can't. -->
  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <forceLegacyJavacApi>true</forceLegacyJavacApi>
          <failOnWarning>${unsafe.failOnWarning}</failOnWarning>
          <compilerArgs combine.children="append">
            <arg>-XDignore.symbol.file</arg>
          </compilerArgs>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>checks</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
            <configuration>
              <!-- The whole module is internal: leaving that out would leave no Javadoc jar. -->
              <excludePackageNames combine.self="override"/>
              <!-- Javadoc warns of sun.misc.Unsafe, and can't be told not to. -->
              <failOnWarnings>false</failOnWarnings>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
