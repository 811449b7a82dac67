# PIPELINE DEFINITION
# Name: mavex-training
# Description: From a data folder to a registered and deployed release.
# Inputs:
#    config: str [Default: '{}']
#    data: str
#    limit: int [Default: 0.0]
#    starter: bool [Default: False]
# Outputs:
#    Output: system.Artifact
components:
  comp-calibrate-release:
    executorLabel: exec-calibrate-release
    inputDefinitions:
      artifacts:
        questions:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        recipe:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
        weights:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
      parameters:
        starter:
          parameterType: BOOLEAN
    outputDefinitions:
      artifacts:
        release:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
  comp-deploy-release:
    executorLabel: exec-deploy-release
    inputDefinitions:
      artifacts:
        report:
          artifactType:
            schemaTitle: system.Metrics
            schemaVersion: 0.0.1
      parameters:
        proposed:
          parameterType: LIST
        retrieved:
          parameterType: LIST
        version:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        outcome:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
  comp-evaluate-release:
    executorLabel: exec-evaluate-release
    inputDefinitions:
      artifacts:
        questions:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        release:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
    outputDefinitions:
      artifacts:
        report:
          artifactType:
            schemaTitle: system.Metrics
            schemaVersion: 0.0.1
  comp-fetch-models:
    executorLabel: exec-fetch-models
    inputDefinitions:
      parameters:
        config:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        recipe:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
  comp-for-loop-1:
    dag:
      outputs:
        parameters:
          pipelinechannel--propose-candidates-Output:
            valueFromParameter:
              outputParameterKey: Output
              producerSubtask: propose-candidates
          pipelinechannel--retrieve-knowledge-Output:
            valueFromParameter:
              outputParameterKey: Output
              producerSubtask: retrieve-knowledge
      tasks:
        propose-candidates:
          cachingOptions: {}
          componentRef:
            name: comp-propose-candidates
          inputs:
            artifacts:
              questions:
                componentInputArtifact: pipelinechannel--validate-data-questions
              recipe:
                componentInputArtifact: pipelinechannel--index-knowledge-recipe
            parameters:
              shard:
                componentInputParameter: pipelinechannel--plan-shards-Output-loop-item
          taskInfo:
            name: propose-candidates
        retrieve-knowledge:
          cachingOptions: {}
          componentRef:
            name: comp-retrieve-knowledge
          dependentTasks:
          - propose-candidates
          inputs:
            artifacts:
              questions:
                componentInputArtifact: pipelinechannel--validate-data-questions
              recipe:
                componentInputArtifact: pipelinechannel--index-knowledge-recipe
            parameters:
              shard:
                componentInputParameter: pipelinechannel--plan-shards-Output-loop-item
          taskInfo:
            name: retrieve-knowledge
    inputDefinitions:
      artifacts:
        pipelinechannel--index-knowledge-recipe:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
        pipelinechannel--validate-data-questions:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
      parameters:
        pipelinechannel--plan-shards-Output:
          parameterType: LIST
        pipelinechannel--plan-shards-Output-loop-item:
          parameterType: NUMBER_INTEGER
    outputDefinitions:
      parameters:
        pipelinechannel--propose-candidates-Output:
          parameterType: LIST
        pipelinechannel--retrieve-knowledge-Output:
          parameterType: LIST
  comp-index-knowledge:
    executorLabel: exec-index-knowledge
    inputDefinitions:
      artifacts:
        models:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        data:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        recipe:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
  comp-ingest-data:
    executorLabel: exec-ingest-data
    inputDefinitions:
      parameters:
        data:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        rows:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
  comp-plan-shards:
    executorLabel: exec-plan-shards
    inputDefinitions:
      artifacts:
        recipe:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
    outputDefinitions:
      parameters:
        Output:
          parameterType: LIST
  comp-propose-candidates:
    executorLabel: exec-propose-candidates
    inputDefinitions:
      artifacts:
        questions:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        recipe:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        shard:
          parameterType: NUMBER_INTEGER
    outputDefinitions:
      parameters:
        Output:
          parameterType: NUMBER_INTEGER
  comp-register-release:
    executorLabel: exec-register-release
    inputDefinitions:
      artifacts:
        curve:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
        release:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
        report:
          artifactType:
            schemaTitle: system.Metrics
            schemaVersion: 0.0.1
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
  comp-retrieve-knowledge:
    executorLabel: exec-retrieve-knowledge
    inputDefinitions:
      artifacts:
        questions:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        recipe:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        shard:
          parameterType: NUMBER_INTEGER
    outputDefinitions:
      parameters:
        Output:
          parameterType: NUMBER_INTEGER
  comp-train-validator:
    executorLabel: exec-train-validator
    inputDefinitions:
      artifacts:
        questions:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        recipe:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        retrieved:
          parameterType: LIST
    outputDefinitions:
      artifacts:
        curve:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
        weights:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
  comp-validate-data:
    executorLabel: exec-validate-data
    inputDefinitions:
      artifacts:
        rows:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
      parameters:
        limit:
          parameterType: NUMBER_INTEGER
    outputDefinitions:
      artifacts:
        docs:
          artifactType:
            schemaTitle: system.HTML
            schemaVersion: 0.0.1
        questions:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
deploymentSpec:
  executors:
    exec-calibrate-release:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - calibrate_release
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef calibrate_release(\n    questions: Input[Dataset], recipe: Input[Artifact],\
          \ weights: Input[Model], starter: bool, release: Output[Model]\n) -> None:\n\
          \    \"\"\"Fits the fusion, the confidence and its threshold, and writes\
          \ the release.\"\"\"\n    from pathlib import Path\n\n    from mavex.components.task\
          \ import load, task\n    from mavex.recipe import Recipe\n    from mavex.records\
          \ import Question\n    from mavex.steps import fit\n\n    with task() as\
          \ home:\n        plan, trained = load(recipe, Recipe), Path(weights.path).read_bytes()\n\
          \        fit.calibrate_release(home, plan, load(questions, list[Question]),\
          \ trained, starter, Path(release.path))\n\n"
        env:
        - name: MAVEX_HOME
          value: /mavex
        image: mavex-python:0.1.0
    exec-deploy-release:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - deploy_release
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef deploy_release(\n    version: str, report: Input[Metrics], proposed:\
          \ list[int], retrieved: list[int], outcome: Output[Artifact]\n) -> None:\n\
          \    \"\"\"Gives the release its alias, builds its Triton repository from\
          \ the registry, and sums up the run.\"\"\"\n    from mavex.components.task\
          \ import load, save, task\n    from mavex.outcome import Outcome\n    from\
          \ mavex.registry import Registry\n    from mavex.report import Report\n\
          \    from mavex.steps.deploy import nominate\n\n    with task() as home:\n\
          \        alias = nominate(home, Registry(home), version)\n        save(outcome,\
          \ Outcome(version, alias, int(sum(proposed)), int(sum(retrieved)), load(report,\
          \ Report)))\n\n"
        env:
        - name: MAVEX_HOME
          value: /mavex
        image: mavex-python:0.1.0
    exec-evaluate-release:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - evaluate_release
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef evaluate_release(questions: Input[Dataset], release: Input[Model],\
          \ report: Output[Metrics]) -> None:\n    \"\"\"Scores the test split. No\
          \ later step decides anything on it.\"\"\"\n    from pathlib import Path\n\
          \n    from mavex.components.task import load, save, task\n    from mavex.records\
          \ import Question, in_split\n    from mavex.steps import evaluate\n\n  \
          \  with task() as home:\n        test = in_split(load(questions, list[Question]),\
          \ \"test\")\n        figures, _ = evaluate.evaluate_release(home, Path(release.path),\
          \ test)\n        save(report, figures)\n        report.log_metric(\"accuracy\"\
          , figures.accuracy.mean)\n\n"
        env:
        - name: MAVEX_HOME
          value: /mavex
        image: mavex-python:0.1.0
    exec-fetch-models:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - fetch_models
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef fetch_models(config: str, recipe: Output[Artifact]) -> None:\n\
          \    \"\"\"Stores the pretrained models that the config, which is JSON,\
          \ names.\"\"\"\n    import msgspec\n\n    from mavex.components.task import\
          \ save, task\n    from mavex.config import Config\n    from mavex.steps\
          \ import prepare\n\n    with task() as home:\n        save(recipe, prepare.fetch_models(home,\
          \ msgspec.json.decode(config, type=Config)))\n\n"
        env:
        - name: MAVEX_HOME
          value: /mavex
        image: mavex-python:0.1.0
    exec-index-knowledge:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - index_knowledge
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef index_knowledge(data: str, models: Input[Artifact], recipe: Output[Artifact])\
          \ -> None:\n    \"\"\"Adds the knowledge snapshot to the recipe.\"\"\"\n\
          \    from pathlib import Path\n\n    from mavex.components.task import load,\
          \ save, task\n    from mavex.recipe import Recipe\n    from mavex.steps\
          \ import prepare\n\n    with task() as home:\n        save(recipe, prepare.index_knowledge(home,\
          \ load(models, Recipe), Path(data)))\n\n"
        env:
        - name: MAVEX_HOME
          value: /mavex
        image: mavex-python:0.1.0
    exec-ingest-data:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - ingest_data
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef ingest_data(data: str, rows: Output[Dataset]) -> None:\n    \"\
          \"\"Reads the data folder's questions.\"\"\"\n    from pathlib import Path\n\
          \n    from mavex.components.task import save, task\n    from mavex.data.ingest\
          \ import read_rows\n\n    with task():\n        save(rows, read_rows(Path(data)))\n\
          \n"
        env:
        - name: MAVEX_HOME
          value: /mavex
        image: mavex-python:0.1.0
    exec-plan-shards:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - plan_shards
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef plan_shards(recipe: Input[Artifact]) -> list[int]:\n    \"\"\"\
          The shards' numbers.\"\"\"\n    from mavex.components.task import load,\
          \ task\n    from mavex.recipe import Recipe\n\n    with task():\n      \
          \  return list(range(load(recipe, Recipe).config.shards))\n\n"
        env:
        - name: MAVEX_HOME
          value: /mavex
        image: mavex-python:0.1.0
    exec-propose-candidates:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - propose_candidates
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef propose_candidates(questions: Input[Dataset], recipe: Input[Artifact],\
          \ shard: int) -> int:\n    \"\"\"Stage 1 for one shard, into Feast. Returns\
          \ how many questions were not there already.\"\"\"\n    from mavex.components.task\
          \ import load, task\n    from mavex.recipe import Recipe\n    from mavex.records\
          \ import Question\n    from mavex.steps.features import propose, shard_of\n\
          \n    with task() as home:\n        plan = load(recipe, Recipe)\n      \
          \  own = shard_of(load(questions, list[Question]), shard, plan.config.shards)\n\
          \        return propose(home, plan, own, f\"Candidates {shard + 1}/{plan.config.shards}\"\
          )\n\n"
        env:
        - name: MAVEX_HOME
          value: /mavex
        image: mavex-python:0.1.0
    exec-register-release:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - register_release
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef register_release(release: Input[Model], curve: Input[Artifact],\
          \ report: Input[Metrics]) -> str:\n    \"\"\"Logs the run to MLflow and\
          \ returns the release's version.\"\"\"\n    from pathlib import Path\n\n\
          \    from mavex.components.task import load, task\n    from mavex.registry\
          \ import Registry\n    from mavex.report import Report\n\n    with task()\
          \ as home:\n        return Registry(home).register(Path(release.path), load(curve,\
          \ list[dict[str, float]]), load(report, Report))\n\n"
        env:
        - name: MAVEX_HOME
          value: /mavex
        image: mavex-python:0.1.0
    exec-retrieve-knowledge:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - retrieve_knowledge
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef retrieve_knowledge(questions: Input[Dataset], recipe: Input[Artifact],\
          \ shard: int) -> int:\n    \"\"\"Stage 2 for one shard, into Feast. Returns\
          \ how many questions were not there already.\"\"\"\n    from mavex.components.task\
          \ import load, task\n    from mavex.recipe import Recipe\n    from mavex.records\
          \ import Question\n    from mavex.steps.features import retrieve, shard_of\n\
          \n    with task() as home:\n        plan = load(recipe, Recipe)\n      \
          \  own = shard_of(load(questions, list[Question]), shard, plan.config.shards)\n\
          \        return retrieve(home, plan, own, f\"Retrieval {shard + 1}/{plan.config.shards}\"\
          )\n\n"
        env:
        - name: MAVEX_HOME
          value: /mavex
        image: mavex-python:0.1.0
    exec-train-validator:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - train_validator
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef train_validator(\n    questions: Input[Dataset],\n    recipe:\
          \ Input[Artifact],\n    retrieved: list[int],\n    weights: Output[Model],\n\
          \    curve: Output[Artifact],\n) -> None:\n    \"\"\"Trains on the features\
          \ in Feast. `retrieved` makes it wait for every shard.\"\"\"\n    from pathlib\
          \ import Path\n\n    from mavex.components.task import load, save, task\n\
          \    from mavex.recipe import Recipe\n    from mavex.records import Question\n\
          \    from mavex.steps import fit\n\n    with task() as home:\n        trained,\
          \ epochs = fit.train_validator(home, load(recipe, Recipe), load(questions,\
          \ list[Question]))\n        Path(weights.path).write_bytes(trained)\n  \
          \      save(curve, epochs)\n\n"
        env:
        - name: MAVEX_HOME
          value: /mavex
        image: mavex-python:0.1.0
        resources:
          accelerator:
            count: '1'
            resourceCount: '1'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
    exec-validate-data:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - validate_data
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef validate_data(rows: Input[Dataset], limit: int, questions: Output[Dataset],\
          \ docs: Output[HTML]) -> None:\n    \"\"\"Checks all rows, then keeps `limit`\
          \ of each split; 0 keeps all.\"\"\"\n    from pathlib import Path\n\n  \
          \  from mavex.components.task import load, save, task\n    from mavex.data.ingest\
          \ import cap\n    from mavex.data.table import Row\n    from mavex.data.validation\
          \ import validate\n\n    with task():\n        site = Path(docs.path)\n\
          \        docs.uri += \"/index.html\"\n        save(questions, cap(validate(load(rows,\
          \ list[Row]), site), limit or None))\n\n"
        env:
        - name: MAVEX_HOME
          value: /mavex
        image: mavex-python:0.1.0
pipelineInfo:
  description: From a data folder to a registered and deployed release.
  name: mavex-training
root:
  dag:
    outputs:
      artifacts:
        Output:
          artifactSelectors:
          - outputArtifactKey: outcome
            producerSubtask: deploy-release
    tasks:
      calibrate-release:
        cachingOptions: {}
        componentRef:
          name: comp-calibrate-release
        dependentTasks:
        - index-knowledge
        - train-validator
        - validate-data
        inputs:
          artifacts:
            questions:
              taskOutputArtifact:
                outputArtifactKey: questions
                producerTask: validate-data
            recipe:
              taskOutputArtifact:
                outputArtifactKey: recipe
                producerTask: index-knowledge
            weights:
              taskOutputArtifact:
                outputArtifactKey: weights
                producerTask: train-validator
          parameters:
            starter:
              componentInputParameter: starter
        taskInfo:
          name: calibrate-release
      deploy-release:
        cachingOptions: {}
        componentRef:
          name: comp-deploy-release
        dependentTasks:
        - evaluate-release
        - for-loop-1
        - register-release
        inputs:
          artifacts:
            report:
              taskOutputArtifact:
                outputArtifactKey: report
                producerTask: evaluate-release
          parameters:
            proposed:
              taskOutputParameter:
                outputParameterKey: pipelinechannel--propose-candidates-Output
                producerTask: for-loop-1
            retrieved:
              taskOutputParameter:
                outputParameterKey: pipelinechannel--retrieve-knowledge-Output
                producerTask: for-loop-1
            version:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: register-release
        taskInfo:
          name: deploy-release
      evaluate-release:
        cachingOptions: {}
        componentRef:
          name: comp-evaluate-release
        dependentTasks:
        - calibrate-release
        - validate-data
        inputs:
          artifacts:
            questions:
              taskOutputArtifact:
                outputArtifactKey: questions
                producerTask: validate-data
            release:
              taskOutputArtifact:
                outputArtifactKey: release
                producerTask: calibrate-release
        taskInfo:
          name: evaluate-release
      fetch-models:
        cachingOptions: {}
        componentRef:
          name: comp-fetch-models
        dependentTasks:
        - validate-data
        inputs:
          parameters:
            config:
              componentInputParameter: config
        taskInfo:
          name: fetch-models
      for-loop-1:
        componentRef:
          name: comp-for-loop-1
        dependentTasks:
        - index-knowledge
        - plan-shards
        - validate-data
        inputs:
          artifacts:
            pipelinechannel--index-knowledge-recipe:
              taskOutputArtifact:
                outputArtifactKey: recipe
                producerTask: index-knowledge
            pipelinechannel--validate-data-questions:
              taskOutputArtifact:
                outputArtifactKey: questions
                producerTask: validate-data
          parameters:
            pipelinechannel--plan-shards-Output:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: plan-shards
        parameterIterator:
          itemInput: pipelinechannel--plan-shards-Output-loop-item
          items:
            inputParameter: pipelinechannel--plan-shards-Output
        taskInfo:
          name: for-loop-1
      index-knowledge:
        cachingOptions: {}
        componentRef:
          name: comp-index-knowledge
        dependentTasks:
        - fetch-models
        inputs:
          artifacts:
            models:
              taskOutputArtifact:
                outputArtifactKey: recipe
                producerTask: fetch-models
          parameters:
            data:
              componentInputParameter: data
        taskInfo:
          name: index-knowledge
      ingest-data:
        cachingOptions: {}
        componentRef:
          name: comp-ingest-data
        inputs:
          parameters:
            data:
              componentInputParameter: data
        taskInfo:
          name: ingest-data
      plan-shards:
        cachingOptions: {}
        componentRef:
          name: comp-plan-shards
        dependentTasks:
        - index-knowledge
        inputs:
          artifacts:
            recipe:
              taskOutputArtifact:
                outputArtifactKey: recipe
                producerTask: index-knowledge
        taskInfo:
          name: plan-shards
      register-release:
        cachingOptions: {}
        componentRef:
          name: comp-register-release
        dependentTasks:
        - calibrate-release
        - evaluate-release
        - train-validator
        inputs:
          artifacts:
            curve:
              taskOutputArtifact:
                outputArtifactKey: curve
                producerTask: train-validator
            release:
              taskOutputArtifact:
                outputArtifactKey: release
                producerTask: calibrate-release
            report:
              taskOutputArtifact:
                outputArtifactKey: report
                producerTask: evaluate-release
        taskInfo:
          name: register-release
      train-validator:
        cachingOptions: {}
        componentRef:
          name: comp-train-validator
        dependentTasks:
        - for-loop-1
        - index-knowledge
        - validate-data
        inputs:
          artifacts:
            questions:
              taskOutputArtifact:
                outputArtifactKey: questions
                producerTask: validate-data
            recipe:
              taskOutputArtifact:
                outputArtifactKey: recipe
                producerTask: index-knowledge
          parameters:
            retrieved:
              taskOutputParameter:
                outputParameterKey: pipelinechannel--retrieve-knowledge-Output
                producerTask: for-loop-1
        taskInfo:
          name: train-validator
      validate-data:
        cachingOptions: {}
        componentRef:
          name: comp-validate-data
        dependentTasks:
        - ingest-data
        inputs:
          artifacts:
            rows:
              taskOutputArtifact:
                outputArtifactKey: rows
                producerTask: ingest-data
          parameters:
            limit:
              componentInputParameter: limit
        taskInfo:
          name: validate-data
  inputDefinitions:
    parameters:
      config:
        defaultValue: '{}'
        isOptional: true
        parameterType: STRING
      data:
        parameterType: STRING
      limit:
        defaultValue: 0.0
        isOptional: true
        parameterType: NUMBER_INTEGER
      starter:
        defaultValue: false
        isOptional: true
        parameterType: BOOLEAN
  outputDefinitions:
    artifacts:
      Output:
        artifactType:
          schemaTitle: system.Artifact
          schemaVersion: 0.0.1
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
---
platforms:
  kubernetes:
    deploymentSpec:
      executors:
        exec-calibrate-release:
          pvcMount:
          - constant: mavex-home
            mountPath: /mavex
            pvcNameParameter:
              runtimeValue:
                constant: mavex-home
        exec-deploy-release:
          pvcMount:
          - constant: mavex-home
            mountPath: /mavex
            pvcNameParameter:
              runtimeValue:
                constant: mavex-home
        exec-evaluate-release:
          pvcMount:
          - constant: mavex-home
            mountPath: /mavex
            pvcNameParameter:
              runtimeValue:
                constant: mavex-home
        exec-fetch-models:
          pvcMount:
          - constant: mavex-home
            mountPath: /mavex
            pvcNameParameter:
              runtimeValue:
                constant: mavex-home
        exec-index-knowledge:
          pvcMount:
          - constant: mavex-home
            mountPath: /mavex
            pvcNameParameter:
              runtimeValue:
                constant: mavex-home
        exec-ingest-data:
          pvcMount:
          - constant: mavex-home
            mountPath: /mavex
            pvcNameParameter:
              runtimeValue:
                constant: mavex-home
        exec-plan-shards:
          pvcMount:
          - constant: mavex-home
            mountPath: /mavex
            pvcNameParameter:
              runtimeValue:
                constant: mavex-home
        exec-propose-candidates:
          pvcMount:
          - constant: mavex-home
            mountPath: /mavex
            pvcNameParameter:
              runtimeValue:
                constant: mavex-home
        exec-register-release:
          pvcMount:
          - constant: mavex-home
            mountPath: /mavex
            pvcNameParameter:
              runtimeValue:
                constant: mavex-home
        exec-retrieve-knowledge:
          pvcMount:
          - constant: mavex-home
            mountPath: /mavex
            pvcNameParameter:
              runtimeValue:
                constant: mavex-home
        exec-train-validator:
          pvcMount:
          - constant: mavex-home
            mountPath: /mavex
            pvcNameParameter:
              runtimeValue:
                constant: mavex-home
        exec-validate-data:
          pvcMount:
          - constant: mavex-home
            mountPath: /mavex
            pvcNameParameter:
              runtimeValue:
                constant: mavex-home
