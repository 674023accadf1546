# The verbs. What they build is in params.yaml; this file rarely needs a change.
#
# `plan` runs first. It checks every entry, and hashes each one's code into fingerprints.json,
# since DVC cannot see into an installed package. A stage that reads a dataset also depends on
# that dataset's verdict, so a failed audit stops it. Outputs persist because eyeset replaces
# them whole: a stage that fails leaves the earlier output as it was.

vars:  # a section that params.yaml lacks is empty
  - {source: {}, export: {}, ingest: {}, derive: {}, fit: {}}
  - {generate: {}, merge: {}, train: {}, evaluate: {}, match: {}, compare: {}, fid: {}}

stages:
  plan:
    cmd: eyeset stage plan
    always_changed: true
    outs:
      - fingerprints.json: &in-git {persist: true, cache: false}

  source:
    foreach: ${source}
    do:
      cmd: eyeset stage source ${key}
      params:
        - source.${key}
        - fingerprints.json: ["source.${key}"]
      outs:
        - datasets/${key}: &kept {persist: true}

  export:
    foreach: ${export}
    do:
      cmd: eyeset stage export ${key}
      params:
        - export.${key}
        - fingerprints.json: ["export.${key}"]
      deps:
        - datasets/${item.from}
        - curation/reports/${item.from}/verdict.json
      outs:
        - exports/${key}: *kept

  ingest:
    foreach: ${ingest}
    do:
      cmd: eyeset stage ingest ${key}
      params:
        - ingest.${key}
        - fingerprints.json: ["ingest.${key}"]
      deps:
        - ${item.path}
      outs:
        - datasets/${key}: *kept

  derive:
    foreach: ${derive}
    do:
      cmd: eyeset stage derive ${key}
      params:
        - derive.${key}
        - fingerprints.json: ["derive.${key}"]
      deps:
        - datasets/${item.from}
        - curation/reports/${item.from}/verdict.json
      outs:
        - datasets/${key}: *kept

  fit:
    foreach: ${fit}
    do:
      cmd: eyeset stage fit ${key}
      params:
        - fit.${key}
        - fingerprints.json: ["fit.${key}"]
      deps:
        - datasets/${item.from}
        - curation/reports/${item.from}/verdict.json
      outs:
        - generators/${key}: *kept

  generate:
    foreach: ${generate}
    do:
      cmd: eyeset stage generate ${key}
      params:
        - generate.${key}
        - fingerprints.json: ["generate.${key}"]
      deps:
        - datasets/${item.from}
        - curation/reports/${item.from}/verdict.json
        - generators/${item.model}
      outs:
        - datasets/${key}: *kept

  merge:
    foreach: ${merge}
    do:
      cmd: eyeset stage merge ${key}
      params:
        - merge.${key}
        - fingerprints.json: ["merge.${key}"]
      deps:
        - datasets/${item.from}
        - curation/reports/${item.from}/verdict.json
        - datasets/${item.with}
        - curation/reports/${item.with}/verdict.json
      outs:
        - datasets/${key}: *kept

  audit-source:
    foreach: ${source}
    do: &audit
      cmd: eyeset stage audit ${key}
      params:
        - fingerprints.json: ["audit.${key}"]
      deps:
        - datasets/${key}
        - curation/suites/every-dataset.json
        - curation/suites/${key}.json
      outs:
        - curation/reports/${key}: *kept
  audit-ingest: {foreach: "${ingest}", do: *audit}
  audit-derive: {foreach: "${derive}", do: *audit}
  audit-generate: {foreach: "${generate}", do: *audit}
  audit-merge: {foreach: "${merge}", do: *audit}

  train:
    foreach: ${train}
    do:
      cmd: eyeset stage train ${key}
      params:
        - train.${key}
        - fingerprints.json: ["train.${key}"]
      deps:
        - datasets/${item.from}
        - curation/reports/${item.from}/verdict.json
      outs:
        - training/${key}/weights.safetensors: *kept
        - training/${key}/manifest.json: *in-git
      plots:
        - training/${key}/curve.csv: {<<: *in-git, x: step, y: loss}

  evaluate:
    foreach: ${evaluate}
    do:
      cmd: eyeset stage evaluate ${key}
      params:
        - evaluate.${key}
        - fingerprints.json: ["evaluate.${key}"]
      deps:
        - datasets/${item.from}
        - curation/reports/${item.from}/verdict.json
        - training/${item.model}
      outs:
        - training/${key}/scores.json: *kept
        - training/${key}/frames.parquet: *kept
        - training/${key}/manifest.json: *in-git
      metrics:
        - training/${key}/metrics.json: *in-git
      plots:
        - training/${key}/by-dilation.csv: {<<: *in-git, x: dilation, y: iris_iou}

  match:
    foreach: ${match}
    do:
      cmd: eyeset stage match ${key}
      params:
        - match.${key}
        - fingerprints.json: ["match.${key}"]
      deps:
        - datasets/${item.from}
        - curation/reports/${item.from}/verdict.json
        - datasets/${item.probes}
        - curation/reports/${item.probes}/verdict.json
      outs:
        - training/${key}/report.html: *kept
        - training/${key}/curves.png: *kept
        - training/${key}/not-encoded.parquet: *kept
        - training/${key}/manifest.json: *in-git
      metrics:
        - training/${key}/metrics.json: *in-git
      plots:
        - training/${key}/det.csv: {<<: *in-git, x: fmr, y: fnmr}

  compare:
    foreach: ${compare}
    do:
      cmd: eyeset stage compare ${key}
      params:
        - compare.${key}
        - fingerprints.json: ["compare.${key}"]
      deps:
        - datasets/${item.from}
        - curation/reports/${item.from}/verdict.json
        - datasets/${item.with}
        - curation/reports/${item.with}/verdict.json
      outs:
        - training/${key}/comparison.json: *kept
        - training/${key}/comparison.png: *kept
        - training/${key}/frames.parquet: *kept
        - training/${key}/manifest.json: *in-git
      metrics:
        - training/${key}/metrics.json: *in-git

  fid:
    foreach: ${fid}
    do:
      cmd: eyeset stage fid ${key}
      params:
        - fid.${key}
        - fingerprints.json: ["fid.${key}"]
      deps:
        - datasets/${item.from}
        - curation/reports/${item.from}/verdict.json
        - datasets/${item.with}
        - curation/reports/${item.with}/verdict.json
      outs:
        - training/${key}/manifest.json: *in-git
      metrics:
        - training/${key}/metrics.json: *in-git
