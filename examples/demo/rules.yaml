# What every run of the demo must look like, on any folder that has a file.
#
#     zoneline check --rules rules.yaml -- demo /usr/include

unfinished: 0
mistakes: 0

threads:
  walker: {count: 1}
  reader *: {count: 2}
  packer *: {count: 4}

zones:
  walk: {count: 1, threads: walker, text: true}
  read file: {threads: reader *, text: true}
  piece in flight:
  pack: {threads: packer *}
  hash: {inside: pack}
  compress: {inside: pack, text: bytes}

marks:
  all files found: {count: 1}
  all files read: {count: 1}

plots:
  compression ratio: {min: 0}
  queued paths: {min: 0, max: 64}
  queued pieces: {min: 0, max: 64}
