# What `dvc repro` builds. Each entry is one output, named by its key. `use` names the step,
# `from`, `with`, `model` and `probes` name other entries, and the rest are the step's
# parameters: `eyeset STEP --help` lists them. Delete any entry that you do not need, and
# the heading of a section that this leaves empty. `eyeset status` checks this file.
#
# These sizes are small, so that everything builds in minutes on two cores, and they start from
# rendered eyes. To use your own, change `path` under `ingest`.

source:  # -> datasets/NAME
  infrared: {use: render, spectrum: infrared, subjects: 40, captures: 4}
  colour-exact: {use: render, spectrum: colour, subjects: 24, captures: 4, seed: 1}
  two-sensors: {use: render, sensors: [nir-a, nir-c], subjects: 26, test: 0.3, val: 0, seed: 2}
  sampled-masks: {use: masks, count: 200}

export:  # -> exports/NAME
  colour-folder: {from: colour-spoiled, format: mobius}

ingest:  # -> datasets/NAME
  colour: {path: exports/colour-folder}

derive:  # -> datasets/NAME
  colour-spoiled: {use: spoil, from: colour-exact, share: 0.5}
  colour-clean: {use: repair, from: colour}
  colour-dilated: {use: dilate, from: colour-clean, copies: 2}

fit:  # -> generators/NAME
  pix2pix: {use: pix2pix, from: infrared}
  cross-sensor: {use: sensor, from: two-sensors, gallery: nir-a, probe: nir-c}

generate:  # -> datasets/NAME
  synthetic: {use: synthesize, from: sampled-masks, model: pix2pix}
  probes: {use: hallucinate, from: two-sensors, model: cross-sensor}

merge:  # -> datasets/NAME
  infrared-enlarged: {from: infrared, with: synthetic}

train:  # -> training/NAME
  colour-unet: {from: colour-dilated, steps: 400}
  infrared-unet: {from: infrared-enlarged, steps: 300}

evaluate:  # -> training/NAME
  colour-scores: {from: colour-clean, model: colour-unet}
  infrared-scores: {from: infrared, model: infrared-unet}

match:  # -> training/NAME
  probe-scores: {from: two-sensors, probes: probes}
