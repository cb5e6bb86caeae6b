@echo off
rem Runs the tailfold command with the Java in JAVA_HOME, else on the PATH. It must be version 25 or later.
rem TAILFOLD_JAVA_OPTS holds more options for the JVM. SPARK_HOME names the Spark for --spark.
setlocal DisableDelayedExpansion
call :find_root
set "TAILFOLD_JAVA=java"
if defined JAVA_HOME set "TAILFOLD_JAVA=%JAVA_HOME%\bin\java"
set "TAILFOLD_CLASSES=%TAILFOLD_ROOT%\lib\*"
set "TAILFOLD_CORES="
if %NUMBER_OF_PROCESSORS% LEQ 4 set TAILFOLD_CORES="@%TAILFOLD_ROOT%\scripts\few-cores.options"
rem Java refuses to start with two collectors, so ours gives way. A file of options may name one too.
set "TAILFOLD_COLLECTOR="
setlocal EnableDelayedExpansion
set "TAILFOLD_OPTIONS= !JAVA_TOOL_OPTIONS! !JDK_JAVA_OPTIONS! !_JAVA_OPTIONS! !TAILFOLD_JAVA_OPTS!"
for %%C in (+UseParallelGC +UseG1GC +UseZGC +UseShenandoahGC +UseEpsilonGC XX:Flags XX:VMOptionsFile @) do (
  if not "!TAILFOLD_OPTIONS:%%C=!"=="!TAILFOLD_OPTIONS!" set "TAILFOLD_COLLECTOR=-XX:-UseSerialGC"
)
endlocal & set "TAILFOLD_COLLECTOR=%TAILFOLD_COLLECTOR%"
set "TAILFOLD_SPARK="
rem Without Spark, the command itself says how to get it.
if not defined SPARK_HOME goto run

:next_argument
set "TAILFOLD_ARGUMENT=%~1"
if not defined TAILFOLD_ARGUMENT goto run
shift /1
rem A formula may hold quotes, which would end those below.
set "TAILFOLD_ARGUMENT=%TAILFOLD_ARGUMENT:"=_%"
if "%TAILFOLD_ARGUMENT%"=="--" goto run
if not "%TAILFOLD_ARGUMENT%"=="--spark" if not "%TAILFOLD_ARGUMENT:~0,8%"=="--spark=" goto next_argument

if not exist "%SPARK_HOME%\jars\spark-core_*.jar" goto no_spark
set "TAILFOLD_JARS=%TAILFOLD_ROOT%\lib\spark\tailfold-spark.jar"
for %%J in ("%TAILFOLD_ROOT%\lib\*.jar") do call set "TAILFOLD_JARS=%%~fJ;%%TAILFOLD_JARS%%"
set "TAILFOLD_CLASSES=%SPARK_HOME%\jars\*;%TAILFOLD_JARS%"
set TAILFOLD_SPARK="@%TAILFOLD_ROOT%\scripts\spark.options" "-Dtailfold.spark.jars=%TAILFOLD_JARS%"

:run
"%TAILFOLD_JAVA%" "@%TAILFOLD_ROOT%\scripts\jvm.options" %TAILFOLD_COLLECTOR% %TAILFOLD_CORES% %TAILFOLD_SPARK% -cp "%TAILFOLD_CLASSES%" %TAILFOLD_JAVA_OPTS% org.tailfold.cli.Main %*
exit /b %ERRORLEVEL%

:no_spark
>&2 echo tailfold: SPARK_HOME is "%SPARK_HOME%", which has no jars\spark-core_*.jar; set it to the folder of an unpacked Spark 4.2 or later
exit /b 2

rem Outside a subroutine, cmd gives the current folder for a script that it found on the PATH by a quoted name.
:find_root
set "TAILFOLD_ROOT=%~dp0.."
exit /b
