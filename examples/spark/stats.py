"""The table of `zoneline stats`, from a folder that `zoneline export --format parquet` filled.

    spark-submit stats.py tables/ > stats.csv
"""

import csv
import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

rows = SparkSession.builder.appName("zoneline stats").getOrCreate().read.parquet(sys.argv[1])

for run in rows.where("kind = 'run'").select("host", "rank", F.json_tuple("args", "lost_events", "truncated")).collect():
    host, rank, lost, truncated = run
    if lost != "0" or truncated == "true":
        print(f"warning: rank {rank} on {host}: {lost} events lost, truncated: {truncated}", file=sys.stderr)

table = (
    rows.where("kind in ('zone', 'range', 'frame')")
    .groupBy("name", "domain", "kind")
    .agg(
        F.count("duration_ns").alias("count"),
        F.count_if("unfinished").alias("unfinished"),
        *(F.sum(column).alias(column) for column in ["total_ns", "active_ns", "self_ns"]),
        *(measure("duration_ns").alias(f"{measure.__name__}_ns") for measure in [F.min, F.max, F.mean, F.stddev]),
        *(F.percentile_approx("duration_ns", rank / 100).alias(f"p{rank}_ns") for rank in [50, 90, 99]),
    )
    .orderBy(F.desc("total_ns"))
)

output = csv.writer(sys.stdout)
output.writerow(table.columns)
for row in table.collect():
    # A spreadsheet would take such a name for a formula.
    output.writerow("'" + cell if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell for cell in row)
