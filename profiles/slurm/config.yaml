# snakemake --profile profiles/slurm. docs/clusters.md explains it.
executor: slurm
jobs: 100
cores: 800  # over all jobs
local-cores: 2
latency-wait: 60  # for network file systems
retries: 2  # each with twice the memory and time
keep-going: true

# Each rule works out its threads, mem_mb and runtime from the size of its data, in
# workflow/rules/resources.smk. Downloads, tables, figures and the report run where Snakemake does.
default-resources:
  mem_mb: 1000
  runtime: 10
  # slurm_account: your-account
  # slurm_partition: your-partition

# To overrule one:
# set-threads: {train: 16}
# set-resources: {train: {mem_mb: 32000, runtime: 120}}
