# A stage depends on its inputs, its parameters, the libraries' versions, and every source file that
# it imports outside rlclaims/pipeline. tests/pipeline/test_dependencies.py checks the lists.
stages:
  train_iris:
    cmd: python -m stages.train_iris
    deps:
      - inputs
      - versions.txt
      - lightning_modules/iris.py
      - lightning_modules/trainer.py
      - rlclaims/artifacts/arrays.py
      - rlclaims/artifacts/files.py
      - rlclaims/artifacts/layout.py
      - rlclaims/artifacts/pretrained.py
      - rlclaims/artifacts/tables.py
      - rlclaims/artifacts/weights.py
      - rlclaims/envs/crafter.py
      - rlclaims/envs/pool.py
      - rlclaims/envs/score.py
      - rlclaims/envs/screen.py
      - rlclaims/envs/terrain.py
      - rlclaims/iris/actor_critic.py
      - rlclaims/iris/agent.py
      - rlclaims/iris/autoencoder.py
      - rlclaims/iris/checkpoint.py
      - rlclaims/iris/collector.py
      - rlclaims/iris/frame_cache.py
      - rlclaims/iris/imagination.py
      - rlclaims/iris/learner.py
      - rlclaims/iris/lpips.py
      - rlclaims/iris/optim.py
      - rlclaims/iris/params.py
      - rlclaims/iris/play.py
      - rlclaims/iris/precision.py
      - rlclaims/iris/quantizer.py
      - rlclaims/iris/store.py
      - rlclaims/iris/tile_autoencoder.py
      - rlclaims/iris/tokenizer.py
      - rlclaims/iris/transformer.py
      - rlclaims/iris/world_model.py
      - rlclaims/schema.py
      - stages/train_iris.py
    params: [train_iris]
    outs:
      - models
      - reports/data/train_iris: {cache: false}
      - reports/provenance/train_iris.json: {cache: false}

  collect:
    cmd: python -m stages.collect
    deps:
      - models
      - versions.txt
      - rlclaims/artifacts/arrays.py
      - rlclaims/artifacts/files.py
      - rlclaims/artifacts/layout.py
      - rlclaims/artifacts/shards.py
      - rlclaims/artifacts/tables.py
      - rlclaims/artifacts/weights.py
      - rlclaims/studies/codebooks/episodes.py
      - rlclaims/codes/params.py
      - rlclaims/studies/codebooks/params.py
      - rlclaims/codes/protocol.py
      - rlclaims/studies/codebooks/subject.py
      - rlclaims/envs/crafter.py
      - rlclaims/envs/pool.py
      - rlclaims/envs/screen.py
      - rlclaims/envs/terrain.py
      - rlclaims/iris/actor_critic.py
      - rlclaims/iris/agent.py
      - rlclaims/iris/autoencoder.py
      - rlclaims/iris/checkpoint.py
      - rlclaims/iris/imagination.py
      - rlclaims/iris/params.py
      - rlclaims/iris/play.py
      - rlclaims/iris/precision.py
      - rlclaims/iris/quantizer.py
      - rlclaims/iris/tile_autoencoder.py
      - rlclaims/iris/tokenizer.py
      - rlclaims/iris/transformer.py
      - rlclaims/iris/world_model.py
      - rlclaims/schema.py
      - stages/collect.py
    params: [collect]
    outs:
      - data/episodes
      - reports/provenance/collect.json: {cache: false}

  health:
    cmd: python -m stages.health
    deps:
      - models
      - data/episodes
      - versions.txt
      - rlclaims/artifacts/arrays.py
      - rlclaims/artifacts/files.py
      - rlclaims/artifacts/layout.py
      - rlclaims/artifacts/results.py
      - rlclaims/artifacts/shards.py
      - rlclaims/artifacts/tables.py
      - rlclaims/artifacts/weights.py
      - rlclaims/studies/codebooks/episodes.py
      - rlclaims/codes/params.py
      - rlclaims/studies/codebooks/params.py
      - rlclaims/codes/protocol.py
      - rlclaims/studies/codebooks/subject.py
      - rlclaims/envs/crafter.py
      - rlclaims/envs/pool.py
      - rlclaims/envs/score.py
      - rlclaims/envs/screen.py
      - rlclaims/envs/terrain.py
      - rlclaims/iris/actor_critic.py
      - rlclaims/iris/agent.py
      - rlclaims/iris/autoencoder.py
      - rlclaims/iris/checkpoint.py
      - rlclaims/iris/health.py
      - rlclaims/iris/imagination.py
      - rlclaims/iris/params.py
      - rlclaims/iris/play.py
      - rlclaims/iris/precision.py
      - rlclaims/iris/quantizer.py
      - rlclaims/iris/tile_autoencoder.py
      - rlclaims/iris/tokenizer.py
      - rlclaims/iris/transformer.py
      - rlclaims/iris/world_model.py
      - rlclaims/schema.py
      - rlclaims/stats.py
      - rlclaims/studies/codebooks/frames.py
      - rlclaims/studies/codebooks/health.py
      - stages/health.py
    params: [collect]
    outs:
      - reports/data/health: {cache: false}
      - reports/provenance/health.json: {cache: false}

  gradcam:
    cmd: python -m stages.gradcam
    deps:
      - models
      - data/episodes
      - versions.txt
      - lightning_modules/predict.py
      - lightning_modules/trainer.py
      - rlclaims/artifacts/arrays.py
      - rlclaims/artifacts/files.py
      - rlclaims/artifacts/layout.py
      - rlclaims/artifacts/shards.py
      - rlclaims/artifacts/tables.py
      - rlclaims/artifacts/weights.py
      - rlclaims/codes/cam.py
      - rlclaims/studies/codebooks/method/crops.py
      - rlclaims/studies/codebooks/method/embedder.py
      - rlclaims/codes/params.py
      - rlclaims/codes/protocol.py
      - rlclaims/studies/codebooks/subject.py
      - rlclaims/envs/screen.py
      - rlclaims/iris/actor_critic.py
      - rlclaims/iris/agent.py
      - rlclaims/iris/autoencoder.py
      - rlclaims/iris/checkpoint.py
      - rlclaims/iris/params.py
      - rlclaims/iris/precision.py
      - rlclaims/iris/quantizer.py
      - rlclaims/iris/tile_autoencoder.py
      - rlclaims/iris/tokenizer.py
      - rlclaims/iris/transformer.py
      - rlclaims/iris/world_model.py
      - rlclaims/schema.py
      - rlclaims/codes/decoder_input.py
      - stages/gradcam.py
    params: [gradcam]
    outs:
      - data/heatmaps
      - reports/provenance/gradcam.json: {cache: false}

  embed:
    cmd: python -m stages.embed
    deps:
      - models
      - data/episodes
      - data/heatmaps
      - versions.txt
      - lightning_modules/predict.py
      - lightning_modules/trainer.py
      - rlclaims/artifacts/arrays.py
      - rlclaims/artifacts/crops.py
      - rlclaims/artifacts/files.py
      - rlclaims/artifacts/layout.py
      - rlclaims/artifacts/pretrained.py
      - rlclaims/artifacts/shards.py
      - rlclaims/artifacts/tables.py
      - rlclaims/codes/cam.py
      - rlclaims/studies/codebooks/method/crops.py
      - rlclaims/studies/codebooks/method/embedder.py
      - rlclaims/codes/params.py
      - rlclaims/studies/codebooks/params.py
      - rlclaims/codes/protocol.py
      - rlclaims/envs/screen.py
      - rlclaims/iris/params.py
      - rlclaims/iris/precision.py
      - rlclaims/iris/quantizer.py
      - rlclaims/schema.py
      - rlclaims/codes/decoder_input.py
      - rlclaims/iris/autoencoder.py
      - rlclaims/iris/tile_autoencoder.py
      - rlclaims/iris/tokenizer.py
      - stages/embed.py
    params: [embed]
    outs:
      - data/crops
      - reports/provenance/embed.json: {cache: false}

  analyze:
    cmd: python -m stages.analyze
    deps:
      - models
      - data/episodes
      - data/heatmaps
      - data/crops
      - versions.txt
      - rlclaims/artifacts/arrays.py
      - rlclaims/artifacts/crops.py
      - rlclaims/artifacts/files.py
      - rlclaims/artifacts/layout.py
      - rlclaims/artifacts/results.py
      - rlclaims/artifacts/shards.py
      - rlclaims/artifacts/tables.py
      - rlclaims/artifacts/weights.py
      - rlclaims/studies/codebooks/method/analysis.py
      - rlclaims/studies/codebooks/method/clusters.py
      - rlclaims/studies/codebooks/method/consistency.py
      - rlclaims/studies/codebooks/method/cooccurrence.py
      - rlclaims/studies/codebooks/method/crops.py
      - rlclaims/studies/codebooks/method/examples.py
      - rlclaims/studies/codebooks/method/measures.py
      - rlclaims/codes/params.py
      - rlclaims/studies/codebooks/params.py
      - rlclaims/codes/protocol.py
      - rlclaims/studies/codebooks/method/regions.py
      - rlclaims/studies/codebooks/subject.py
      - rlclaims/envs/score.py
      - rlclaims/envs/screen.py
      - rlclaims/iris/actor_critic.py
      - rlclaims/iris/agent.py
      - rlclaims/iris/autoencoder.py
      - rlclaims/iris/checkpoint.py
      - rlclaims/iris/params.py
      - rlclaims/iris/precision.py
      - rlclaims/iris/quantizer.py
      - rlclaims/iris/tile_autoencoder.py
      - rlclaims/iris/tokenizer.py
      - rlclaims/iris/transformer.py
      - rlclaims/iris/world_model.py
      - rlclaims/schema.py
      - rlclaims/stats.py
      - lightning_modules/predict.py
      - lightning_modules/reading.py
      - lightning_modules/trainer.py
      - rlclaims/artifacts/pretrained.py
      - rlclaims/codes/cam.py
      - rlclaims/studies/codebooks/frames.py
      - rlclaims/studies/codebooks/method/box_null.py
      - rlclaims/studies/codebooks/method/coverage.py
      - rlclaims/studies/codebooks/method/embedder.py
      - rlclaims/studies/codebooks/method/extras.py
      - rlclaims/studies/codebooks/method/frequency.py
      - rlclaims/studies/codebooks/method/occurrences.py
      - rlclaims/studies/codebooks/method/pairs.py
      - rlclaims/studies/codebooks/method/reading.py
      - rlclaims/studies/codebooks/thresholds.py
      - rlclaims/codes/decoder_input.py
      - stages/analyze.py
    params: [analyze, embed]
    outs:
      - data/resamples.npz
      - reports/data/analyze: {cache: false}
      - reports/provenance/analyze.json: {cache: false}

  ground:
    cmd: python -m stages.ground
    deps:
      - models
      - data/episodes
      - data/resamples.npz
      - versions.txt
      - rlclaims/artifacts/arrays.py
      - rlclaims/artifacts/files.py
      - rlclaims/artifacts/layout.py
      - rlclaims/artifacts/results.py
      - rlclaims/artifacts/shards.py
      - rlclaims/artifacts/tables.py
      - rlclaims/artifacts/weights.py
      - rlclaims/codes/cam.py
      - rlclaims/studies/codebooks/method/crops.py
      - rlclaims/studies/codebooks/grounding/concepts.py
      - rlclaims/studies/codebooks/grounding/interventions.py
      - rlclaims/codes/params.py
      - rlclaims/studies/codebooks/params.py
      - rlclaims/codes/protocol.py
      - rlclaims/studies/codebooks/grounding/readout.py
      - rlclaims/studies/codebooks/method/regions.py
      - rlclaims/studies/codebooks/grounding/sanity.py
      - rlclaims/studies/codebooks/subject.py
      - rlclaims/envs/score.py
      - rlclaims/envs/screen.py
      - rlclaims/iris/actor_critic.py
      - rlclaims/iris/agent.py
      - rlclaims/iris/autoencoder.py
      - rlclaims/iris/checkpoint.py
      - rlclaims/iris/params.py
      - rlclaims/iris/precision.py
      - rlclaims/iris/quantizer.py
      - rlclaims/iris/tile_autoencoder.py
      - rlclaims/iris/tokenizer.py
      - rlclaims/iris/transformer.py
      - rlclaims/iris/world_model.py
      - rlclaims/schema.py
      - rlclaims/stats.py
      - rlclaims/studies/codebooks/frames.py
      - rlclaims/studies/codebooks/grounding/meaning.py
      - rlclaims/studies/codebooks/grounding/probes.py
      - rlclaims/studies/codebooks/method/occurrences.py
      - rlclaims/studies/codebooks/thresholds.py
      - rlclaims/codes/decoder_input.py
      - stages/ground.py
    params: [ground, gradcam, analyze.resamples]
    outs:
      - data/grounding
      - reports/data/ground: {cache: false}
      - reports/provenance/ground.json: {cache: false}

  sweep:
    cmd: python -m stages.sweep
    deps:
      - models
      - data/episodes
      - versions.txt
      - lightning_modules/predict.py
      - lightning_modules/reading.py
      - lightning_modules/trainer.py
      - rlclaims/artifacts/arrays.py
      - rlclaims/artifacts/files.py
      - rlclaims/artifacts/layout.py
      - rlclaims/artifacts/pretrained.py
      - rlclaims/artifacts/results.py
      - rlclaims/artifacts/shards.py
      - rlclaims/artifacts/tables.py
      - rlclaims/artifacts/weights.py
      - rlclaims/codes/cam.py
      - rlclaims/studies/codebooks/method/clusters.py
      - rlclaims/studies/codebooks/method/consistency.py
      - rlclaims/studies/codebooks/method/crops.py
      - rlclaims/studies/codebooks/method/embedder.py
      - rlclaims/studies/codebooks/method/measures.py
      - rlclaims/codes/params.py
      - rlclaims/studies/codebooks/params.py
      - rlclaims/codes/protocol.py
      - rlclaims/studies/codebooks/method/regions.py
      - rlclaims/studies/codebooks/subject.py
      - rlclaims/envs/score.py
      - rlclaims/envs/screen.py
      - rlclaims/iris/actor_critic.py
      - rlclaims/iris/agent.py
      - rlclaims/iris/autoencoder.py
      - rlclaims/iris/checkpoint.py
      - rlclaims/iris/params.py
      - rlclaims/iris/precision.py
      - rlclaims/iris/quantizer.py
      - rlclaims/iris/tile_autoencoder.py
      - rlclaims/iris/tokenizer.py
      - rlclaims/iris/transformer.py
      - rlclaims/iris/world_model.py
      - rlclaims/schema.py
      - rlclaims/stats.py
      - rlclaims/studies/codebooks/frames.py
      - rlclaims/studies/codebooks/method/occurrences.py
      - rlclaims/studies/codebooks/method/reading.py
      - rlclaims/studies/codebooks/thresholds.py
      - rlclaims/codes/decoder_input.py
      - stages/sweep.py
    params: [sweep, gradcam, embed, analyze]
    outs:
      - reports/data/sweep: {cache: false}
      - reports/provenance/sweep.json: {cache: false}

  train_controls:
    cmd: python -m stages.train_controls
    deps:
      - data/episodes
      - versions.txt
      - lightning_modules/controls.py
      - lightning_modules/trainer.py
      - rlclaims/artifacts/arrays.py
      - rlclaims/artifacts/files.py
      - rlclaims/artifacts/layout.py
      - rlclaims/artifacts/shards.py
      - rlclaims/artifacts/tables.py
      - rlclaims/artifacts/weights.py
      - rlclaims/studies/codebooks/controls/params.py
      - rlclaims/studies/codebooks/controls/variants.py
      - rlclaims/envs/score.py
      - rlclaims/envs/screen.py
      - rlclaims/iris/autoencoder.py
      - rlclaims/iris/optim.py
      - rlclaims/iris/params.py
      - rlclaims/iris/precision.py
      - rlclaims/iris/quantizer.py
      - rlclaims/iris/tile_autoencoder.py
      - rlclaims/iris/tokenizer.py
      - rlclaims/schema.py
      - rlclaims/stats.py
      - stages/train_controls.py
    params: [train_controls]
    outs:
      - data/controls
      - reports/provenance/train_controls.json: {cache: false}

  controls:
    cmd: python -m stages.controls
    deps:
      - data/episodes
      - data/controls
      - versions.txt
      - lightning_modules/predict.py
      - lightning_modules/reading.py
      - lightning_modules/trainer.py
      - rlclaims/artifacts/arrays.py
      - rlclaims/artifacts/files.py
      - rlclaims/artifacts/layout.py
      - rlclaims/artifacts/pretrained.py
      - rlclaims/artifacts/results.py
      - rlclaims/artifacts/shards.py
      - rlclaims/artifacts/tables.py
      - rlclaims/artifacts/weights.py
      - rlclaims/codes/cam.py
      - rlclaims/studies/codebooks/method/clusters.py
      - rlclaims/studies/codebooks/method/consistency.py
      - rlclaims/studies/codebooks/controls/params.py
      - rlclaims/studies/codebooks/controls/variants.py
      - rlclaims/studies/codebooks/method/crops.py
      - rlclaims/studies/codebooks/method/embedder.py
      - rlclaims/studies/codebooks/grounding/concepts.py
      - rlclaims/studies/codebooks/method/measures.py
      - rlclaims/codes/params.py
      - rlclaims/studies/codebooks/params.py
      - rlclaims/codes/protocol.py
      - rlclaims/studies/codebooks/grounding/readout.py
      - rlclaims/studies/codebooks/method/regions.py
      - rlclaims/studies/codebooks/controls/tile_tokenizer.py
      - rlclaims/envs/score.py
      - rlclaims/envs/screen.py
      - rlclaims/iris/actor_critic.py
      - rlclaims/iris/agent.py
      - rlclaims/iris/autoencoder.py
      - rlclaims/iris/health.py
      - rlclaims/iris/imagination.py
      - rlclaims/iris/params.py
      - rlclaims/iris/precision.py
      - rlclaims/iris/quantizer.py
      - rlclaims/iris/tile_autoencoder.py
      - rlclaims/iris/tokenizer.py
      - rlclaims/iris/transformer.py
      - rlclaims/iris/world_model.py
      - rlclaims/schema.py
      - rlclaims/stats.py
      - rlclaims/studies/codebooks/controls/hypotheses.py
      - rlclaims/studies/codebooks/controls/positive.py
      - rlclaims/studies/codebooks/frames.py
      - rlclaims/studies/codebooks/grounding/meaning.py
      - rlclaims/studies/codebooks/method/occurrences.py
      - rlclaims/studies/codebooks/method/reading.py
      - rlclaims/studies/codebooks/thresholds.py
      - rlclaims/codes/decoder_input.py
      - stages/controls.py
    params: [controls, train_controls, sweep, gradcam, embed, analyze, ground.min_support]
    outs:
      - reports/data/controls: {cache: false}
      - reports/provenance/controls.json: {cache: false}

  train_cer:
    foreach: ${train_cer.experiments}
    do:
      cmd: python -m stages.train_cer ${key}
      deps:
        - versions.txt
        - lightning_modules/dqn.py
        - lightning_modules/trainer.py
        - rlclaims/artifacts/arrays.py
        - rlclaims/artifacts/files.py
        - rlclaims/artifacts/layout.py
        - rlclaims/envs/grid.py
        - rlclaims/envs/waypoints.py
        - rlclaims/iris/precision.py
        - rlclaims/replay/compiled.py
        - rlclaims/studies/cer/dqn.py
        - rlclaims/studies/cer/memory.py
        - rlclaims/studies/cer/network.py
        - rlclaims/studies/cer/params.py
        - rlclaims/replay/percentiles.py
        - rlclaims/replay/priorities.py
        - rlclaims/replay/rng.py
        - rlclaims/replay/rules.py
        - rlclaims/schema.py
        - stages/train_cer.py
      params: [train_cer.learning, train_cer.readings, "train_cer.experiments.${key}"]
      outs:
        - "data/cer/${key}"
        - reports/provenance/train_cer-${key}.json: {cache: false}

  analyze_cer:
    cmd: python -m stages.analyze_cer
    deps:
      - data/cer
      - versions.txt
      - rlclaims/artifacts/arrays.py
      - rlclaims/artifacts/files.py
      - rlclaims/artifacts/layout.py
      - rlclaims/artifacts/results.py
      - rlclaims/artifacts/tables.py
      - rlclaims/envs/grid.py
      - rlclaims/envs/score.py
      - rlclaims/studies/cer/analysis.py
      - rlclaims/studies/cer/params.py
      - rlclaims/schema.py
      - rlclaims/stats.py
      - stages/analyze_cer.py
    params: [train_cer]
    outs:
      - reports/data/analyze_cer: {cache: false}
      - reports/provenance/analyze_cer.json: {cache: false}

  judge:
    cmd: python -m stages.judge
    deps:
      - reports/data/train_iris
      - reports/data/health
      - reports/data/analyze
      - reports/data/ground
      - reports/data/sweep
      - reports/data/controls
      - reports/data/analyze_cer
      - versions.txt
      - rlclaims/artifacts/arrays.py
      - rlclaims/artifacts/files.py
      - rlclaims/artifacts/layout.py
      - rlclaims/artifacts/results.py
      - rlclaims/artifacts/tables.py
      - rlclaims/studies/cer/claims.py
      - rlclaims/studies/codebooks/claims.py
      - rlclaims/claims/scale.py
      - rlclaims/claims/scorecard.py
      - rlclaims/verdicts.py
      - rlclaims/codes/params.py
      - rlclaims/studies/codebooks/params.py
      - rlclaims/envs/grid.py
      - rlclaims/envs/score.py
      - rlclaims/envs/screen.py
      - rlclaims/iris/params.py
      - rlclaims/studies/cer/names.py
      - rlclaims/studies/cer/params.py
      - rlclaims/schema.py
      - rlclaims/stats.py
      - rlclaims/studies/codebooks/thresholds.py
      - stages/judge.py
    params: [profile, train_iris, collect, embed, train_cer]
    outs:
      - reports/data/judge: {cache: false}
      - reports/claims.json: {cache: false}
      - reports/provenance/judge.json: {cache: false}
    metrics:
      - reports/metrics.json: {cache: false}

  plot:
    cmd: python -m stages.plot
    deps:
      - reports/data/train_iris
      - reports/data/health
      - reports/data/analyze
      - reports/data/ground
      - reports/data/sweep
      - reports/data/controls
      - reports/data/analyze_cer
      - reports/data/judge
      - versions.txt
      - rlclaims/artifacts/arrays.py
      - rlclaims/artifacts/files.py
      - rlclaims/artifacts/layout.py
      - rlclaims/artifacts/results.py
      - rlclaims/artifacts/tables.py
      - rlclaims/envs/score.py
      - rlclaims/studies/cer/figures/results.py
      - rlclaims/studies/cer/figures/diagrams.py
      - rlclaims/studies/codebooks/figures/paper.py
      - rlclaims/figures/colours.py
      - rlclaims/studies/codebooks/figures/controls.py
      - rlclaims/studies/codebooks/figures/galleries.py
      - rlclaims/studies/codebooks/figures/health.py
      - rlclaims/figures/params.py
      - rlclaims/figures/render.py
      - rlclaims/figures/style.py
      - rlclaims/studies/cer/names.py
      - rlclaims/schema.py
      - rlclaims/stats.py
      - rlclaims/envs/grid.py
      - rlclaims/studies/cer/analysis.py
      - rlclaims/studies/cer/claims.py
      - rlclaims/studies/cer/params.py
      - rlclaims/studies/codebooks/claims.py
      - rlclaims/studies/codebooks/thresholds.py
      - rlclaims/verdicts.py
      - stages/plot.py
    params: [plot]
    outs:
      - reports/codebooks: {cache: false}
      - reports/cer: {cache: false}
      - reports/iris: {cache: false}
      - reports/exhibits.json: {cache: false}
      - reports/provenance/plot.json: {cache: false}

  report:
    cmd: python -m stages.report
    deps:
      - reports/data/train_iris
      - reports/data/health
      - reports/data/analyze
      - reports/data/ground
      - reports/data/sweep
      - reports/data/controls
      - reports/data/analyze_cer
      - reports/data/judge
      - reports/claims.json
      - reports/metrics.json
      - reports/exhibits.json
      - reports/codebooks
      - reports/cer
      - reports/iris
      - reports/provenance
      - rlclaims/report/templates
      - versions.txt
      - rlclaims/artifacts/arrays.py
      - rlclaims/artifacts/files.py
      - rlclaims/artifacts/layout.py
      - rlclaims/artifacts/results.py
      - rlclaims/artifacts/tables.py
      - rlclaims/envs/score.py
      - rlclaims/figures/colours.py
      - rlclaims/studies/cer/names.py
      - rlclaims/report/explorer.py
      - rlclaims/report/page.py
      - rlclaims/report/scorecard.py
      - rlclaims/stats.py
      - stages/report.py
    params: [profile, train_iris, collect, gradcam, embed, analyze, ground, sweep, train_controls,
      controls, train_cer, plot]
    outs:
      - reports/index.html: {cache: false}
      - reports/README.md: {cache: false}

plots:
  - reports/codebooks/figure2a.csv: {template: scatter, x: crops, y: consistency, title: Consistency by a code's crops}
  - reports/codebooks/figure3.csv: {y: share, title: Codes by frequency}
  - reports/cer/figure3.png
  - reports/iris/training.png
