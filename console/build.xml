<?xml version="1.0" encoding="UTF-8"?>
<!-- The steps that Maven runs with Node.js. A step whose tools are missing is left out, or fails with -Dconsole.required. -->
<project name="console" xmlns:if="ant:if" xmlns:unless="ant:unless">
  <dirname property="console" file="${ant.file.console}"/>
  <property environment="env"/>
  <!-- Why the last build has no console. The launcher reads it. -->
  <property name="note" location="${console}/target/left-out.txt"/>
  <condition property="npm" value="npm.cmd" else="npm">
    <os family="windows"/>
  </condition>

  <!-- Maven's quiet mode would hide the output of a step that fails, so the failure carries it. -->
  <macrodef name="npm">
    <attribute name="line"/>
    <element name="more" implicit="true" optional="true"/>
    <sequential>
      <local name="output"/>
      <local name="status"/>
      <exec executable="${npm}" dir="${console}" inputstring="" outputproperty="output" resultproperty="status">
        <env key="NO_COLOR" value="1"/>
        <arg line="@{line}"/>
        <more/>
      </exec>
      <fail message="npm @{line} failed in ${console}:${line.separator}${output}${line.separator}">
        <condition>
          <isfailure code="${status}"/>
        </condition>
      </fail>
      <echo level="info" message="${output}"/>
    </sequential>
  </macrodef>

  <macrodef name="leave-out">
    <attribute name="message"/>
    <sequential>
      <fail if="console.required" message="@{message} -Dconsole.required forbids that."/>
      <echo level="warning" message="@{message}"/>
    </sequential>
  </macrodef>

  <target name="find-node">
    <condition property="node.found">
      <or>
        <available file="node" filepath="${env.PATH}" type="file"/>
        <available file="node.exe" filepath="${env.Path}" type="file"/>
      </or>
    </condition>
    <exec executable="node" dir="${console}" inputstring="" failifexecutionfails="false" outputproperty="node.said"
          resultproperty="node.status" if:set="node.found">
      <arg value="check-node.cjs"/>
    </exec>
    <condition property="node.fit">
      <equals arg1="${node.status}" arg2="0"/>
    </condition>
    <condition property="node.cause" value="${node.said}" else="Node.js is not on PATH">
      <isset property="node.status"/>
    </condition>
    <property name="node.advice" value="${node.cause}. Install Node.js 18 or later, with npm."/>
    <condition property="tests.skipped">
      <or>
        <istrue value="${skipTests}"/>
        <istrue value="${maven.test.skip}"/>
      </or>
    </condition>
  </target>

  <target name="install" depends="find-node" if="node.fit">
    <uptodate property="installed" srcfile="${console}/package-lock.json"
              targetfile="${console}/node_modules/.package-lock.json"/>
    <!-- The tools are needed even where NODE_ENV says production. -->
    <npm line="ci --include=dev --prefer-offline" unless:set="installed"/>
  </target>

  <target name="bundle" depends="install">
    <property name="bundle" location="${project.build.outputDirectory}/io/millrace/console"/>
    <uptodate property="bundled" targetfile="${bundle}/index.html">
      <srcfiles dir="${console}/.."
                includes="console/src/main/**, console/*.json, console/vite.config.ts, pipelines/src/main/resources/**/*.schema.json"/>
    </uptodate>
    <sequential unless:set="bundled">
      <!-- The jar would keep the pages of older sources. -->
      <delete dir="${bundle}" quiet="true"/>
      <delete file="${project.build.directory}/${project.build.finalName}.jar" quiet="true"/>
      <npm line="run --silent bundle -- --outDir" if:set="node.fit">
        <arg file="${bundle}"/>
      </npm>
    </sequential>
    <available property="made" file="${bundle}/index.html"/>
    <delete file="${note}" quiet="true" if:set="made"/>
    <sequential unless:set="made">
      <leave-out message="The web console was left out: ${node.advice}"/>
      <echo file="${note}" message="the web console was left out: ${node.advice}${line.separator}"/>
    </sequential>
  </target>

  <target name="check" depends="install">
    <npm line="run --silent check" if:set="node.fit"/>
    <leave-out message="The web console's lint and type checks were left out: ${node.advice}" unless:set="node.fit"/>
  </target>

  <target name="test" depends="install" unless="tests.skipped">
    <npm line="run --silent test" if:set="node.fit"/>
    <leave-out message="The web console's unit tests were left out: ${node.advice}" unless:set="node.fit"/>
  </target>

  <target name="browser-test" depends="install" if="${slow.tests}" unless="tests.skipped">
    <leave-out message="The web console's browser test was left out: ${node.advice}" unless:set="node.fit"/>
    <sequential if:set="node.fit">
      <!-- The test looks for the same names. -->
      <condition property="chromium.found">
        <or>
          <isset property="env.CHROMIUM"/>
          <available file="chromium" filepath="${env.PATH}" type="file"/>
          <available file="chromium-browser" filepath="${env.PATH}" type="file"/>
        </or>
      </condition>
      <npm line="run --silent test:browser" if:set="chromium.found">
        <env key="JAVA_HOME" file="${java.home}"/>
        <env key="MILLRACE_JAR" file="${project.build.directory}/millrace.jar"/>
      </npm>
      <leave-out unless:set="chromium.found"
                 message="The web console's browser test was left out: chromium is not on PATH. Install it, or give its path in CHROMIUM."/>
    </sequential>
  </target>
</project>
