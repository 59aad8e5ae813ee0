# shellcheck shell=bash
printf 'INFO started\nERROR stopped\n' >log
riffle run -D mapreduce.output.fileoutputformat.compress=true -D mapreduce.output.fileoutputformat.compress.codec=gzip \
  -input log -output hdfs://namenode/logs -mapper cat -numReduceTasks 0
