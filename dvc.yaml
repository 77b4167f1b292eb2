# A stage depends on its inputs, its parameters and its fingerprint, which `prepare` writes from the
# code that the stage imports. docs/architecture.md explains that, and why `reports/` has manifests.
stages:
  prepare:
    cmd: python -m stages.prepare
    always_changed: true
    outs:
      - data/fingerprints: &kept {cache: false, persist: true}
      - versions.txt: *kept

  train_iris:
    cmd: python -m stages.train_iris
    deps: [data/fingerprints/train_iris.json, data/fingerprints/inputs/agent]
    params: [train_iris]
    outs: [models/agent.pt, data/results/train_iris, data/provenance/train_iris.json]

  train_tokenizer:
    cmd: python -m stages.train_tokenizer
    deps: [data/fingerprints/train_tokenizer.json]
    params: [train_tokenizer]
    outs: [data/tokenizer, data/results/train_tokenizer, data/provenance/train_tokenizer.json]

  collect:
    cmd: python -m stages.collect
    deps: [data/fingerprints/collect.json, data/fingerprints/inputs/recordings, models/agent.pt]
    params: [collect]
    outs: [data/episodes, data/provenance/collect.json]

  resample:
    cmd: python -m stages.resample
    deps: [data/fingerprints/resample.json, data/episodes]
    params: [analyze.resamples]
    outs: [data/weights.npz, data/provenance/resample.json]

  health:
    cmd: python -m stages.health
    deps: [data/fingerprints/health.json, models/agent.pt, data/episodes, data/weights.npz]
    params: [collect]
    outs: [data/results/health, data/provenance/health.json]

  model:
    foreach: ${models.studied}
    do:
      cmd: python -m stages.model ${key}
      deps:
        - data/fingerprints/model.json
        - data/fingerprints/inputs/model-${key}
        - models/agent.pt
        - data/tokenizer
        - data/episodes
      params: ["models.studied.${key}"]
      outs: ["data/models/${key}", "data/results/model/${key}", "data/provenance/model-${key}.json"]

  gradcam:
    foreach: ${models.studied}
    do:
      cmd: python -m stages.gradcam ${key}
      deps: [data/fingerprints/gradcam.json, data/episodes, "data/models/${key}"]
      params: [gradcam]
      outs: ["data/heatmaps/${key}", "data/provenance/gradcam-${key}.json"]

  embed:
    foreach: ${models.studied}
    do:
      cmd: python -m stages.embed ${key}
      deps: [data/fingerprints/embed.json, data/episodes, "data/models/${key}", "data/heatmaps/${key}"]
      params: [embed]
      outs: ["data/crops/${key}", "data/provenance/embed-${key}.json"]

  analyze:
    foreach: ${models.studied}
    do:
      cmd: python -m stages.analyze ${key}
      deps:
        - data/fingerprints/analyze.json
        - data/episodes
        - data/weights.npz
        - data/models/${key}
        - data/heatmaps/${key}
        - data/crops/${key}
      params: [analyze, embed]
      outs: ["data/scores/${key}", "data/results/analyze/${key}", "data/provenance/analyze-${key}.json"]

  ground:
    foreach: ${models.studied}
    do:
      cmd: python -m stages.ground ${key}
      deps:
        - data/fingerprints/ground.json
        - data/episodes
        - data/weights.npz
        - data/models/${key}
        - data/heatmaps/${key}
        - data/scores/${key}
      params: [ground, gradcam]
      outs: ["data/grounding/${key}", "data/results/ground/${key}", "data/provenance/ground-${key}.json"]

  sweep:
    cmd: python -m stages.sweep
    deps:
      - data/fingerprints/sweep.json
      - data/episodes
      - data/weights.npz
      - data/models/${models.judged}
      - data/heatmaps/${models.judged}
    params: [sweep, gradcam, embed, analyze, models.judged]
    outs: [data/results/sweep, data/provenance/sweep.json]

  train_controls:
    cmd: python -m stages.train_controls
    deps: [data/fingerprints/train_controls.json, data/episodes]
    params: [train_controls]
    outs: [data/controls, data/provenance/train_controls.json]

  controls:
    cmd: python -m stages.controls
    deps: [data/fingerprints/controls.json, data/episodes, data/weights.npz, data/controls]
    params: [controls, train_controls]
    outs: [data/results/controls, data/provenance/controls.json]

  train_cer:
    foreach: ${train_cer.experiments}
    do:
      cmd: python -m stages.train_cer ${key}
      deps: [data/fingerprints/train_cer.json, data/fingerprints/inputs/readings]
      params: [train_cer.learning, "train_cer.experiments.${key}"]
      outs: ["data/cer/${key}", "data/provenance/train_cer-${key}.json"]

  train_rules:
    cmd: python -m stages.train_rules
    deps: [data/fingerprints/train_rules.json, data/fingerprints/inputs/rules]
    params: [train_cer]
    outs: [data/cer/own-rules, data/provenance/train_rules.json]

  analyze_cer:
    cmd: python -m stages.analyze_cer
    deps: [data/fingerprints/analyze_cer.json, data/cer]
    params: [train_cer]
    outs: [data/results/analyze_cer, data/provenance/analyze_cer.json]

  judge:
    cmd: python -m stages.judge
    deps: [data/fingerprints/judge.json, data/fingerprints/inputs/parameters, data/results, data/provenance]
    outs:
      - reports/manifests/judge.json: *kept

  plot:
    cmd: python -m stages.plot
    deps: [data/fingerprints/plot.json, reports/manifests/judge.json]
    params: [plot]
    outs:
      - reports/manifests/plot.json: *kept

  report:
    cmd: python -m stages.report
    deps:
      - data/fingerprints/report.json
      - data/fingerprints/inputs/parameters
      - rlclaims/report/templates
      - versions.txt
      - reports/manifests/judge.json
      - reports/manifests/plot.json
    outs:
      - reports/manifests/report.json: *kept

metrics: [reports/metrics.json]

plots:
  - reports/codebooks/figure2a.csv: {template: scatter, x: crops, y: consistency, title: Consistency by a code's crops}
  - reports/codebooks/figure3.csv: {y: share, title: Codes by frequency}
  - reports/cer/figure3.png
  - reports/iris/training.png
