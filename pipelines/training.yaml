# PIPELINE DEFINITION
# Name: mavex-training
# Description: From a data folder to a release that is registered, gated and, if it may be, live.
# Inputs:
#    config: str [Default: '{}']
#    data: str
#    limit: int [Default: 0.0]
#    starter: bool [Default: False]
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
  comp-check-for-changes:
    executorLabel: exec-check-for-changes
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
        starter:
          parameterType: BOOLEAN
    outputDefinitions:
      parameters:
        key:
          parameterType: STRING
        new:
          parameterType: BOOLEAN
  comp-compute-features:
    executorLabel: exec-compute-features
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
        stage:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: NUMBER_INTEGER
  comp-compute-features-2:
    executorLabel: exec-compute-features-2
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
        stage:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: NUMBER_INTEGER
  comp-compute-features-3:
    executorLabel: exec-compute-features-3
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
        stage:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: NUMBER_INTEGER
  comp-compute-features-4:
    executorLabel: exec-compute-features-4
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
        stage:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: NUMBER_INTEGER
  comp-condition-3:
    dag:
      tasks:
        calibrate-release:
          cachingOptions: {}
          componentRef:
            name: comp-calibrate-release
          dependentTasks:
          - train-validator
          - tune-generator
          inputs:
            artifacts:
              questions:
                componentInputArtifact: pipelinechannel--validate-data-questions
              recipe:
                taskOutputArtifact:
                  outputArtifactKey: recipe
                  producerTask: tune-generator
              weights:
                taskOutputArtifact:
                  outputArtifactKey: weights
                  producerTask: train-validator
            parameters:
              starter:
                componentInputParameter: pipelinechannel--starter
          taskInfo:
            name: calibrate-release
        deploy-release:
          cachingOptions: {}
          componentRef:
            name: comp-deploy-release
          dependentTasks:
          - evaluate-release
          - for-loop-2
          - gate-quality
          - gate-serving
          - register-release
          - report-drift
          inputs:
            artifacts:
              drift:
                taskOutputArtifact:
                  outputArtifactKey: drift
                  producerTask: report-drift
              quality:
                taskOutputArtifact:
                  outputArtifactKey: verdict
                  producerTask: gate-quality
              report:
                taskOutputArtifact:
                  outputArtifactKey: report
                  producerTask: evaluate-release
              serving:
                taskOutputArtifact:
                  outputArtifactKey: verdict
                  producerTask: gate-serving
            parameters:
              key:
                componentInputParameter: pipelinechannel--check-for-changes-key
              proposed:
                taskOutputParameter:
                  outputParameterKey: pipelinechannel--compute-features-3-Output
                  producerTask: for-loop-2
              read:
                taskOutputParameter:
                  outputParameterKey: pipelinechannel--compute-features-2-Output
                  producerTask: for-loop-2
              retrieved:
                taskOutputParameter:
                  outputParameterKey: pipelinechannel--compute-features-4-Output
                  producerTask: for-loop-2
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
          inputs:
            artifacts:
              questions:
                componentInputArtifact: pipelinechannel--validate-data-questions
              release:
                taskOutputArtifact:
                  outputArtifactKey: release
                  producerTask: calibrate-release
          taskInfo:
            name: evaluate-release
        for-loop-2:
          componentRef:
            name: comp-for-loop-2
          dependentTasks:
          - plan-shards
          - tune-generator
          inputs:
            artifacts:
              pipelinechannel--tune-generator-recipe:
                taskOutputArtifact:
                  outputArtifactKey: recipe
                  producerTask: tune-generator
              pipelinechannel--validate-data-questions:
                componentInputArtifact: pipelinechannel--validate-data-questions
            parameters:
              pipelinechannel--check-for-changes-new:
                componentInputParameter: pipelinechannel--check-for-changes-new
              pipelinechannel--plan-shards-Output:
                taskOutputParameter:
                  outputParameterKey: Output
                  producerTask: plan-shards
          parameterIterator:
            itemInput: pipelinechannel--plan-shards-Output-loop-item
            items:
              inputParameter: pipelinechannel--plan-shards-Output
          taskInfo:
            name: for-loop-2
        gate-quality:
          cachingOptions: {}
          componentRef:
            name: comp-gate-quality
          dependentTasks:
          - register-release
          inputs:
            artifacts:
              questions:
                componentInputArtifact: pipelinechannel--validate-data-questions
            parameters:
              version:
                taskOutputParameter:
                  outputParameterKey: Output
                  producerTask: register-release
          taskInfo:
            name: gate-quality
        gate-serving:
          cachingOptions: {}
          componentRef:
            name: comp-gate-serving
          dependentTasks:
          - register-release
          - report-drift
          inputs:
            artifacts:
              questions:
                componentInputArtifact: pipelinechannel--validate-data-questions
            parameters:
              version:
                taskOutputParameter:
                  outputParameterKey: Output
                  producerTask: register-release
          taskInfo:
            name: gate-serving
        plan-shards:
          cachingOptions: {}
          componentRef:
            name: comp-plan-shards
          dependentTasks:
          - tune-generator
          inputs:
            artifacts:
              recipe:
                taskOutputArtifact:
                  outputArtifactKey: recipe
                  producerTask: tune-generator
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
        report-drift:
          cachingOptions: {}
          componentRef:
            name: comp-report-drift
          dependentTasks:
          - gate-quality
          inputs:
            artifacts:
              questions:
                componentInputArtifact: pipelinechannel--validate-data-questions
          taskInfo:
            name: report-drift
        train-validator:
          cachingOptions: {}
          componentRef:
            name: comp-train-validator
          dependentTasks:
          - for-loop-2
          - tune-generator
          inputs:
            artifacts:
              questions:
                componentInputArtifact: pipelinechannel--validate-data-questions
              recipe:
                taskOutputArtifact:
                  outputArtifactKey: recipe
                  producerTask: tune-generator
            parameters:
              computed:
                taskOutputParameter:
                  outputParameterKey: pipelinechannel--compute-features-4-Output
                  producerTask: for-loop-2
          taskInfo:
            name: train-validator
        tune-generator:
          cachingOptions: {}
          componentRef:
            name: comp-tune-generator
          inputs:
            artifacts:
              indexed:
                componentInputArtifact: pipelinechannel--index-knowledge-recipe
              questions:
                componentInputArtifact: pipelinechannel--validate-data-questions
          taskInfo:
            name: tune-generator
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
        pipelinechannel--check-for-changes-key:
          parameterType: STRING
        pipelinechannel--check-for-changes-new:
          parameterType: BOOLEAN
        pipelinechannel--starter:
          parameterType: BOOLEAN
  comp-condition-4:
    dag:
      tasks:
        end-early:
          cachingOptions: {}
          componentRef:
            name: comp-end-early
          dependentTasks:
          - report-drift-2
          inputs:
            artifacts:
              drift:
                taskOutputArtifact:
                  outputArtifactKey: drift
                  producerTask: report-drift-2
            parameters:
              key:
                componentInputParameter: pipelinechannel--check-for-changes-key
          taskInfo:
            name: end-early
        report-drift-2:
          cachingOptions: {}
          componentRef:
            name: comp-report-drift-2
          inputs:
            artifacts:
              questions:
                componentInputArtifact: pipelinechannel--validate-data-questions
          taskInfo:
            name: report-drift-2
    inputDefinitions:
      artifacts:
        pipelinechannel--validate-data-questions:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
      parameters:
        pipelinechannel--check-for-changes-key:
          parameterType: STRING
        pipelinechannel--check-for-changes-new:
          parameterType: BOOLEAN
  comp-condition-branches-1:
    dag:
      tasks:
        condition-3:
          componentRef:
            name: comp-condition-3
          inputs:
            artifacts:
              pipelinechannel--index-knowledge-recipe:
                componentInputArtifact: pipelinechannel--index-knowledge-recipe
              pipelinechannel--validate-data-questions:
                componentInputArtifact: pipelinechannel--validate-data-questions
            parameters:
              pipelinechannel--check-for-changes-key:
                componentInputParameter: pipelinechannel--check-for-changes-key
              pipelinechannel--check-for-changes-new:
                componentInputParameter: pipelinechannel--check-for-changes-new
              pipelinechannel--starter:
                componentInputParameter: pipelinechannel--starter
          taskInfo:
            name: something-new
          triggerPolicy:
            condition: inputs.parameter_values['pipelinechannel--check-for-changes-new']
              == true
        condition-4:
          componentRef:
            name: comp-condition-4
          inputs:
            artifacts:
              pipelinechannel--validate-data-questions:
                componentInputArtifact: pipelinechannel--validate-data-questions
            parameters:
              pipelinechannel--check-for-changes-key:
                componentInputParameter: pipelinechannel--check-for-changes-key
              pipelinechannel--check-for-changes-new:
                componentInputParameter: pipelinechannel--check-for-changes-new
          taskInfo:
            name: nothing-new
          triggerPolicy:
            condition: '!(inputs.parameter_values[''pipelinechannel--check-for-changes-new'']
              == true)'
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
        pipelinechannel--check-for-changes-key:
          parameterType: STRING
        pipelinechannel--check-for-changes-new:
          parameterType: BOOLEAN
        pipelinechannel--starter:
          parameterType: BOOLEAN
  comp-deploy-release:
    executorLabel: exec-deploy-release
    inputDefinitions:
      artifacts:
        drift:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
        quality:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
        report:
          artifactType:
            schemaTitle: system.Metrics
            schemaVersion: 0.0.1
        serving:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        key:
          parameterType: STRING
        proposed:
          parameterType: LIST
        read:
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
  comp-end-early:
    executorLabel: exec-end-early
    inputDefinitions:
      artifacts:
        drift:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        key:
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
      artifacts:
        parts:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        config:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        recipe:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
  comp-for-loop-2:
    dag:
      outputs:
        parameters:
          pipelinechannel--compute-features-2-Output:
            valueFromParameter:
              outputParameterKey: Output
              producerSubtask: compute-features-2
          pipelinechannel--compute-features-3-Output:
            valueFromParameter:
              outputParameterKey: Output
              producerSubtask: compute-features-3
          pipelinechannel--compute-features-4-Output:
            valueFromParameter:
              outputParameterKey: Output
              producerSubtask: compute-features-4
      tasks:
        compute-features:
          cachingOptions: {}
          componentRef:
            name: comp-compute-features
          inputs:
            artifacts:
              questions:
                componentInputArtifact: pipelinechannel--validate-data-questions
              recipe:
                componentInputArtifact: pipelinechannel--tune-generator-recipe
            parameters:
              shard:
                componentInputParameter: pipelinechannel--plan-shards-Output-loop-item
              stage:
                runtimeValue:
                  constant: Recognition
          taskInfo:
            name: Recognition
        compute-features-2:
          cachingOptions: {}
          componentRef:
            name: comp-compute-features-2
          dependentTasks:
          - compute-features
          inputs:
            artifacts:
              questions:
                componentInputArtifact: pipelinechannel--validate-data-questions
              recipe:
                componentInputArtifact: pipelinechannel--tune-generator-recipe
            parameters:
              shard:
                componentInputParameter: pipelinechannel--plan-shards-Output-loop-item
              stage:
                runtimeValue:
                  constant: Reading
          taskInfo:
            name: Reading
        compute-features-3:
          cachingOptions: {}
          componentRef:
            name: comp-compute-features-3
          dependentTasks:
          - compute-features
          - compute-features-2
          inputs:
            artifacts:
              questions:
                componentInputArtifact: pipelinechannel--validate-data-questions
              recipe:
                componentInputArtifact: pipelinechannel--tune-generator-recipe
            parameters:
              shard:
                componentInputParameter: pipelinechannel--plan-shards-Output-loop-item
              stage:
                runtimeValue:
                  constant: Candidates
          taskInfo:
            name: Candidates
        compute-features-4:
          cachingOptions: {}
          componentRef:
            name: comp-compute-features-4
          dependentTasks:
          - compute-features
          - compute-features-2
          - compute-features-3
          inputs:
            artifacts:
              questions:
                componentInputArtifact: pipelinechannel--validate-data-questions
              recipe:
                componentInputArtifact: pipelinechannel--tune-generator-recipe
            parameters:
              shard:
                componentInputParameter: pipelinechannel--plan-shards-Output-loop-item
              stage:
                runtimeValue:
                  constant: Retrieval
          taskInfo:
            name: Retrieval
    inputDefinitions:
      artifacts:
        pipelinechannel--tune-generator-recipe:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
        pipelinechannel--validate-data-questions:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
      parameters:
        pipelinechannel--check-for-changes-new:
          parameterType: BOOLEAN
        pipelinechannel--plan-shards-Output:
          parameterType: LIST
        pipelinechannel--plan-shards-Output-loop-item:
          parameterType: NUMBER_INTEGER
    outputDefinitions:
      parameters:
        pipelinechannel--compute-features-2-Output:
          parameterType: LIST
        pipelinechannel--compute-features-3-Output:
          parameterType: LIST
        pipelinechannel--compute-features-4-Output:
          parameterType: LIST
  comp-gate-quality:
    executorLabel: exec-gate-quality
    inputDefinitions:
      artifacts:
        questions:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
      parameters:
        version:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        verdict:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
  comp-gate-serving:
    executorLabel: exec-gate-serving
    inputDefinitions:
      artifacts:
        questions:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
      parameters:
        version:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        verdict:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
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
  comp-report-drift:
    executorLabel: exec-report-drift
    inputDefinitions:
      artifacts:
        questions:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
    outputDefinitions:
      artifacts:
        drift:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
  comp-report-drift-2:
    executorLabel: exec-report-drift-2
    inputDefinitions:
      artifacts:
        questions:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
    outputDefinitions:
      artifacts:
        drift:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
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
        computed:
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
  comp-tune-generator:
    executorLabel: exec-tune-generator
    inputDefinitions:
      artifacts:
        indexed:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
        questions:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
    outputDefinitions:
      artifacts:
        recipe:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
  comp-validate-data:
    executorLabel: exec-validate-data
    inputDefinitions:
      parameters:
        data:
          parameterType: STRING
        limit:
          parameterType: NUMBER_INTEGER
    outputDefinitions:
      artifacts:
        docs:
          artifactType:
            schemaTitle: system.HTML
            schemaVersion: 0.0.1
        parts:
          artifactType:
            schemaTitle: system.Artifact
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
          \ the release and a profile of its data.\"\"\"\n    from pathlib import\
          \ Path\n\n    from mavex.components.task import load, load_questions, task\n\
          \    from mavex.method.recipe import Recipe\n    from mavex.training import\
          \ drift, fit\n\n    with task() as home:\n        asked, trained = load_questions(questions),\
          \ Path(weights.path).read_bytes()\n        fit.calibrate_release(home, load(recipe,\
          \ Recipe), asked, trained, starter, Path(release.path))\n        drift.write_profile(home,\
          \ Path(release.path), asked)\n\n"
        env:
        - name: MAVEX_TASK_HOMES
          value: /scratch
        image: mavex-python:0.1.0
        resources:
          cpuRequest: 2.0
          memoryRequest: 8.0
          resourceCpuRequest: '2'
          resourceMemoryRequest: 8G
    exec-check-for-changes:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - check_for_changes
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef check_for_changes(\n    questions: Input[Dataset],\n    recipe:\
          \ Input[Artifact],\n    starter: bool,\n    key: OutputPath(str),  # type:\
          \ ignore[valid-type]\n    new: OutputPath(bool),  # type: ignore[valid-type]\n\
          ) -> None:\n    \"\"\"Digests the run's inputs, and says whether an earlier\
          \ run had the same.\"\"\"\n    import json\n    from pathlib import Path\n\
          \n    from mavex.components.task import load, load_questions, task\n   \
          \ from mavex.lifecycle.registry import Registry\n    from mavex.method.recipe\
          \ import Recipe\n    from mavex.training import runs\n\n    with task()\
          \ as home:\n        Path(key).write_text(inputs := runs.run_key(load(recipe,\
          \ Recipe), load_questions(questions), starter))\n        Path(new).write_text(json.dumps(runs.is_new(home,\
          \ Registry(home), inputs)))\n\n"
        env:
        - name: MAVEX_TASK_HOMES
          value: /scratch
        image: mavex-python:0.1.0
        resources:
          cpuRequest: 2.0
          memoryRequest: 8.0
          resourceCpuRequest: '2'
          resourceMemoryRequest: 8G
    exec-compute-features:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - compute_features
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef compute_features(questions: Input[Dataset], recipe: Input[Artifact],\
          \ stage: str, shard: int) -> int:\n    \"\"\"One stage for one shard, into\
          \ Feast. Returns how many questions were not there already.\"\"\"\n    from\
          \ mavex.components.task import load, load_questions, task\n    from mavex.method.recipe\
          \ import Recipe\n    from mavex.method.stages import STAGES\n    from mavex.training.features\
          \ import compute_stage, shard_of\n\n    with task() as home:\n        plan,\
          \ (named,) = load(recipe, Recipe), (one for one in STAGES if one.name ==\
          \ stage)\n        asked = shard_of(load_questions(questions), shard, plan.config.shards)\n\
          \        return compute_stage(home, plan, named, asked, f\"{stage} {shard\
          \ + 1}/{plan.config.shards}\")\n\n"
        env:
        - name: MAVEX_TASK_HOMES
          value: /scratch
        image: mavex-python:0.1.0
        resources:
          cpuRequest: 2.0
          memoryRequest: 8.0
          resourceCpuRequest: '2'
          resourceMemoryRequest: 8G
    exec-compute-features-2:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - compute_features
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef compute_features(questions: Input[Dataset], recipe: Input[Artifact],\
          \ stage: str, shard: int) -> int:\n    \"\"\"One stage for one shard, into\
          \ Feast. Returns how many questions were not there already.\"\"\"\n    from\
          \ mavex.components.task import load, load_questions, task\n    from mavex.method.recipe\
          \ import Recipe\n    from mavex.method.stages import STAGES\n    from mavex.training.features\
          \ import compute_stage, shard_of\n\n    with task() as home:\n        plan,\
          \ (named,) = load(recipe, Recipe), (one for one in STAGES if one.name ==\
          \ stage)\n        asked = shard_of(load_questions(questions), shard, plan.config.shards)\n\
          \        return compute_stage(home, plan, named, asked, f\"{stage} {shard\
          \ + 1}/{plan.config.shards}\")\n\n"
        env:
        - name: MAVEX_TASK_HOMES
          value: /scratch
        image: mavex-python:0.1.0
        resources:
          cpuRequest: 2.0
          memoryRequest: 8.0
          resourceCpuRequest: '2'
          resourceMemoryRequest: 8G
    exec-compute-features-3:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - compute_features
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef compute_features(questions: Input[Dataset], recipe: Input[Artifact],\
          \ stage: str, shard: int) -> int:\n    \"\"\"One stage for one shard, into\
          \ Feast. Returns how many questions were not there already.\"\"\"\n    from\
          \ mavex.components.task import load, load_questions, task\n    from mavex.method.recipe\
          \ import Recipe\n    from mavex.method.stages import STAGES\n    from mavex.training.features\
          \ import compute_stage, shard_of\n\n    with task() as home:\n        plan,\
          \ (named,) = load(recipe, Recipe), (one for one in STAGES if one.name ==\
          \ stage)\n        asked = shard_of(load_questions(questions), shard, plan.config.shards)\n\
          \        return compute_stage(home, plan, named, asked, f\"{stage} {shard\
          \ + 1}/{plan.config.shards}\")\n\n"
        env:
        - name: MAVEX_TASK_HOMES
          value: /scratch
        image: mavex-python:0.1.0
        resources:
          cpuRequest: 2.0
          memoryRequest: 8.0
          resourceCpuRequest: '2'
          resourceMemoryRequest: 8G
    exec-compute-features-4:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - compute_features
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef compute_features(questions: Input[Dataset], recipe: Input[Artifact],\
          \ stage: str, shard: int) -> int:\n    \"\"\"One stage for one shard, into\
          \ Feast. Returns how many questions were not there already.\"\"\"\n    from\
          \ mavex.components.task import load, load_questions, task\n    from mavex.method.recipe\
          \ import Recipe\n    from mavex.method.stages import STAGES\n    from mavex.training.features\
          \ import compute_stage, shard_of\n\n    with task() as home:\n        plan,\
          \ (named,) = load(recipe, Recipe), (one for one in STAGES if one.name ==\
          \ stage)\n        asked = shard_of(load_questions(questions), shard, plan.config.shards)\n\
          \        return compute_stage(home, plan, named, asked, f\"{stage} {shard\
          \ + 1}/{plan.config.shards}\")\n\n"
        env:
        - name: MAVEX_TASK_HOMES
          value: /scratch
        image: mavex-python:0.1.0
        resources:
          cpuRequest: 2.0
          memoryRequest: 8.0
          resourceCpuRequest: '2'
          resourceMemoryRequest: 8G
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
          \ *\n\ndef deploy_release(\n    key: str,\n    version: str,\n    read:\
          \ list[int],\n    proposed: list[int],\n    retrieved: list[int],\n    report:\
          \ Input[Metrics],\n    quality: Input[Artifact],\n    serving: Input[Artifact],\n\
          \    drift: Input[Artifact],\n    outcome: Output[Artifact],\n) -> None:\n\
          \    \"\"\"Promotes the release, makes it the challenger or leaves it out,\
          \ and sums up the run.\"\"\"\n    from mavex.components.task import load,\
          \ save, task\n    from mavex.evaluation.drift import Drift\n    from mavex.evaluation.gates.verdict\
          \ import Verdict\n    from mavex.lifecycle.registry import Registry\n  \
          \  from mavex.training.evaluate import Reports\n    from mavex.training.runs\
          \ import conclude\n\n    with task() as home:\n        counts = int(sum(read)),\
          \ int(sum(proposed)), int(sum(retrieved))\n        verdicts = [load(quality,\
          \ Verdict), load(serving, Verdict)]\n        findings = load(report, Reports),\
          \ verdicts, load(drift, list[Drift])\n        save(outcome, ended := conclude(home,\
          \ Registry(home), key, version, counts, *findings))\n        print(*ended.lines(),\
          \ sep=\"\\n\")\n\n"
        env:
        - name: MAVEX_TASK_HOMES
          value: /scratch
        image: mavex-python:0.1.0
        resources:
          cpuRequest: 2.0
          memoryRequest: 8.0
          resourceCpuRequest: '2'
          resourceMemoryRequest: 8G
    exec-end-early:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - end_early
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef end_early(key: str, drift: Input[Artifact], outcome: Output[Artifact])\
          \ -> None:\n    \"\"\"Says that nothing is new.\"\"\"\n    from mavex.components.task\
          \ import load, save, task\n    from mavex.evaluation.drift import Drift\n\
          \    from mavex.lifecycle.registry import Registry\n    from mavex.training\
          \ import runs\n\n    with task() as home:\n        save(outcome, ended :=\
          \ runs.end_early(home, Registry(home), key, load(drift, list[Drift])))\n\
          \        print(*ended.lines(), sep=\"\\n\")\n\n"
        env:
        - name: MAVEX_TASK_HOMES
          value: /scratch
        image: mavex-python:0.1.0
        resources:
          cpuRequest: 2.0
          memoryRequest: 8.0
          resourceCpuRequest: '2'
          resourceMemoryRequest: 8G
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
          \n    from mavex.components.task import load_questions, save, task\n   \
          \ from mavex.core.records import in_split\n    from mavex.training import\
          \ evaluate\n\n    with task() as home:\n        test = in_split(load_questions(questions),\
          \ \"test\")\n        figures, _ = evaluate.report_on(home, Path(release.path),\
          \ \"test\", test)\n        save(report, figures)\n        if figures.reading:\n\
          \            for name, figure in figures.reading.figures.items():\n    \
          \            report.log_metric(name, figure.score.mean)\n        elif figures.report:\n\
          \            report.log_metric(\"accuracy\", figures.report.accuracy.mean)\n\
          \n"
        env:
        - name: MAVEX_TASK_HOMES
          value: /scratch
        image: mavex-python:0.1.0
        resources:
          cpuRequest: 2.0
          memoryRequest: 8.0
          resourceCpuRequest: '2'
          resourceMemoryRequest: 8G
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
          \ *\n\ndef fetch_models(config: str, parts: Input[Artifact], recipe: Output[Artifact])\
          \ -> None:\n    \"\"\"Stores the pretrained models that the config, which\
          \ is JSON, names for the release's parts.\"\"\"\n    import msgspec\n\n\
          \    from mavex.components.task import load, save, task\n    from mavex.method.config\
          \ import Config\n    from mavex.method.recipe import Parts\n    from mavex.training\
          \ import prepare\n\n    with task() as home:\n        save(recipe, prepare.fetch_models(home,\
          \ msgspec.json.decode(config, type=Config), load(parts, Parts)))\n\n"
        env:
        - name: MAVEX_TASK_HOMES
          value: /scratch
        image: mavex-python:0.1.0
        resources:
          cpuRequest: 2.0
          memoryRequest: 8.0
          resourceCpuRequest: '2'
          resourceMemoryRequest: 8G
    exec-gate-quality:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - gate_quality
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef gate_quality(version: str, questions: Input[Dataset], verdict:\
          \ Output[Artifact]) -> None:\n    \"\"\"Compares the release with the champion\
          \ and with its own generators. A refusal does not fail the task.\"\"\"\n\
          \    from mavex.components.task import load_questions, save, task\n    from\
          \ mavex.lifecycle.reconciler import Reconciler\n    from mavex.lifecycle.registry\
          \ import Registry\n    from mavex.training.gates import check_quality\n\n\
          \    with task() as home:\n        baseline = Reconciler(home, registry\
          \ := Registry(home)).baseline\n        save(verdict, check_quality(home,\
          \ registry, version, baseline, load_questions(questions)))\n\n"
        env:
        - name: MAVEX_TASK_HOMES
          value: /scratch
        image: mavex-python:0.1.0
        resources:
          cpuRequest: 2.0
          memoryRequest: 8.0
          resourceCpuRequest: '2'
          resourceMemoryRequest: 8G
    exec-gate-serving:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - gate_serving
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef gate_serving(version: str, questions: Input[Dataset], verdict:\
          \ Output[Artifact]) -> None:\n    \"\"\"Tries the release in a Triton of\
          \ its own. A refusal does not fail the task.\"\"\"\n    from mavex.components.task\
          \ import load_questions, save, task\n    from mavex.lifecycle.registry import\
          \ Registry\n    from mavex.supervisor.gate import check_serving\n\n    with\
          \ task() as home:\n        save(verdict, check_serving(home, Registry(home),\
          \ version, load_questions(questions)))\n\n"
        env:
        - name: MAVEX_TASK_HOMES
          value: /scratch
        image: mavex-python:0.1.0
        resources:
          cpuRequest: 2.0
          memoryRequest: 8.0
          resourceCpuRequest: '2'
          resourceMemoryRequest: 8G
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
          \    from mavex.components.task import load, save, task\n    from mavex.data.location\
          \ import data_folder\n    from mavex.method.recipe import Recipe\n    from\
          \ mavex.training import prepare\n\n    with task() as home:\n        save(recipe,\
          \ prepare.index_knowledge(home, load(models, Recipe), data_folder(home,\
          \ data)))\n\n"
        env:
        - name: MAVEX_TASK_HOMES
          value: /scratch
        image: mavex-python:0.1.0
        resources:
          cpuRequest: 2.0
          memoryRequest: 8.0
          resourceCpuRequest: '2'
          resourceMemoryRequest: 8G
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
          \ task\n    from mavex.method.recipe import Recipe\n\n    with task():\n\
          \        return list(range(load(recipe, Recipe).config.shards))\n\n"
        env:
        - name: MAVEX_TASK_HOMES
          value: /scratch
        image: mavex-python:0.1.0
        resources:
          cpuRequest: 2.0
          memoryRequest: 8.0
          resourceCpuRequest: '2'
          resourceMemoryRequest: 8G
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
          \    from mavex.components.task import load, task\n    from mavex.lifecycle.registry\
          \ import Registry\n    from mavex.training.evaluate import Reports\n\n \
          \   with task() as home:\n        epochs, figures = load(curve, list[dict[str,\
          \ float]]), load(report, Reports)\n        return Registry(home).register(Path(release.path),\
          \ epochs, figures.report, figures.reading)\n\n"
        env:
        - name: MAVEX_TASK_HOMES
          value: /scratch
        image: mavex-python:0.1.0
        resources:
          cpuRequest: 2.0
          memoryRequest: 8.0
          resourceCpuRequest: '2'
          resourceMemoryRequest: 8G
    exec-report-drift:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - report_drift
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef report_drift(questions: Input[Dataset], drift: Output[Artifact])\
          \ -> None:\n    \"\"\"Compares the new questions, and logged requests, with\
          \ the champion's data.\"\"\"\n    from mavex.components.task import load_questions,\
          \ save, task\n    from mavex.training.drift import measure_drift\n\n   \
          \ with task() as home:\n        save(drift, measure_drift(home, load_questions(questions)))\n\
          \n"
        env:
        - name: MAVEX_TASK_HOMES
          value: /scratch
        image: mavex-python:0.1.0
        resources:
          cpuRequest: 2.0
          memoryRequest: 8.0
          resourceCpuRequest: '2'
          resourceMemoryRequest: 8G
    exec-report-drift-2:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - report_drift
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef report_drift(questions: Input[Dataset], drift: Output[Artifact])\
          \ -> None:\n    \"\"\"Compares the new questions, and logged requests, with\
          \ the champion's data.\"\"\"\n    from mavex.components.task import load_questions,\
          \ save, task\n    from mavex.training.drift import measure_drift\n\n   \
          \ with task() as home:\n        save(drift, measure_drift(home, load_questions(questions)))\n\
          \n"
        env:
        - name: MAVEX_TASK_HOMES
          value: /scratch
        image: mavex-python:0.1.0
        resources:
          cpuRequest: 2.0
          memoryRequest: 8.0
          resourceCpuRequest: '2'
          resourceMemoryRequest: 8G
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
          \ Input[Artifact],\n    computed: list[int],\n    weights: Output[Model],\n\
          \    curve: Output[Artifact],\n) -> None:\n    \"\"\"Trains on the features\
          \ in Feast. `computed` makes it wait for every shard.\"\"\"\n    from pathlib\
          \ import Path\n\n    from mavex.components.task import load, load_questions,\
          \ save, task\n    from mavex.method.recipe import Recipe\n    from mavex.training\
          \ import fit\n\n    with task() as home:\n        trained, epochs = fit.train_validator(home,\
          \ load(recipe, Recipe), load_questions(questions))\n        Path(weights.path).write_bytes(trained)\n\
          \        save(curve, epochs)\n\n"
        env:
        - name: MAVEX_TASK_HOMES
          value: /scratch
        - name: MAVEX_NEEDS_GPU
          value: '1'
        image: mavex-python:0.1.0
        resources:
          accelerator:
            count: '1'
            resourceCount: '1'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 2.0
          memoryRequest: 8.0
          resourceCpuRequest: '2'
          resourceMemoryRequest: 8G
    exec-tune-generator:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - tune_generator
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef tune_generator(questions: Input[Dataset], indexed: Input[Artifact],\
          \ recipe: Output[Artifact]) -> None:\n    \"\"\"Adds the fine-tuned generator\
          \ to the recipe, if the config asks for one.\"\"\"\n    from mavex.components.task\
          \ import load, load_questions, save, task\n    from mavex.method.recipe\
          \ import Recipe\n    from mavex.training import tune\n\n    with task()\
          \ as home:\n        save(recipe, tune.tune_generator(home, load(indexed,\
          \ Recipe), load_questions(questions)))\n\n"
        env:
        - name: MAVEX_TASK_HOMES
          value: /scratch
        image: mavex-python:0.1.0
        resources:
          cpuRequest: 2.0
          memoryRequest: 8.0
          resourceCpuRequest: '2'
          resourceMemoryRequest: 8G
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
          \ *\n\ndef validate_data(\n    data: str, limit: int, questions: Output[Dataset],\
          \ parts: Output[Artifact], docs: Output[HTML]\n) -> None:\n    \"\"\"Checks\
          \ the catalogue and all questions, then keeps `limit` of each split; 0 keeps\
          \ all.\"\"\"\n    from pathlib import Path\n\n    from mavex.components.task\
          \ import save, task\n    from mavex.data.location import data_folder\n \
          \   from mavex.training.photos import share_photos\n    from mavex.training.survey\
          \ import Survey, keeping_data_docs\n\n    with task() as home:\n       \
          \ site, survey = Path(docs.path), Survey(data_folder(home, data))\n    \
          \    docs.uri += \"/index.html\"\n        with keeping_data_docs(home, site):\n\
          \            save(questions, kept := survey.questions(site, limit or None))\n\
          \        save(parts, survey.parts)\n        share_photos(home, kept)\n\n"
        env:
        - name: MAVEX_TASK_HOMES
          value: /scratch
        image: mavex-python:0.1.0
        resources:
          cpuRequest: 2.0
          memoryRequest: 8.0
          resourceCpuRequest: '2'
          resourceMemoryRequest: 8G
pipelineInfo:
  description: From a data folder to a release that is registered, gated and, if it
    may be, live.
  name: mavex-training
root:
  dag:
    tasks:
      check-for-changes:
        cachingOptions: {}
        componentRef:
          name: comp-check-for-changes
        dependentTasks:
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
            starter:
              componentInputParameter: starter
        taskInfo:
          name: check-for-changes
      condition-branches-1:
        componentRef:
          name: comp-condition-branches-1
        dependentTasks:
        - check-for-changes
        - index-knowledge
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
            pipelinechannel--check-for-changes-key:
              taskOutputParameter:
                outputParameterKey: key
                producerTask: check-for-changes
            pipelinechannel--check-for-changes-new:
              taskOutputParameter:
                outputParameterKey: new
                producerTask: check-for-changes
            pipelinechannel--starter:
              componentInputParameter: starter
        taskInfo:
          name: condition-branches-1
      fetch-models:
        cachingOptions: {}
        componentRef:
          name: comp-fetch-models
        dependentTasks:
        - validate-data
        inputs:
          artifacts:
            parts:
              taskOutputArtifact:
                outputArtifactKey: parts
                producerTask: validate-data
          parameters:
            config:
              componentInputParameter: config
        taskInfo:
          name: fetch-models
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
      validate-data:
        cachingOptions: {}
        componentRef:
          name: comp-validate-data
        inputs:
          parameters:
            data:
              componentInputParameter: data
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
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
---
platforms:
  kubernetes:
    deploymentSpec:
      executors:
        exec-calibrate-release:
          configMapAsEnv:
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: MAVEX_STORE
              envVar: MAVEX_STORE
            - configMapKey: MAVEX_MLFLOW
              envVar: MAVEX_MLFLOW
            - configMapKey: MAVEX_REDIS
              envVar: MAVEX_REDIS
            - configMapKey: AWS_REGION
              envVar: MAVEX_AWS_REGION
            - configMapKey: MLFLOW_TRACKING_USERNAME
              envVar: MLFLOW_TRACKING_USERNAME
            optional: false
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: MAVEX_AWS_ENDPOINT_URL
            optional: true
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shm
          podMetadata:
            labels:
              mavex/role: task
              sidecar.istio.io/inject: 'false'
          secretAsEnv:
          - keyToEnv:
            - envVar: MAVEX_REDIS_PASSWORD
              secretKey: MAVEX_REDIS_PASSWORD
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: false
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          - keyToEnv:
            - envVar: MAVEX_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: MAVEX_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: MAVEX_AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: MAVEX_READER_KEY
              secretKey: MAVEX_READER_KEY
            - envVar: MAVEX_GENERATOR_KEY
              secretKey: MAVEX_GENERATOR_KEY
            optional: true
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-check-for-changes:
          configMapAsEnv:
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: MAVEX_STORE
              envVar: MAVEX_STORE
            - configMapKey: MAVEX_MLFLOW
              envVar: MAVEX_MLFLOW
            - configMapKey: MAVEX_REDIS
              envVar: MAVEX_REDIS
            - configMapKey: AWS_REGION
              envVar: MAVEX_AWS_REGION
            - configMapKey: MLFLOW_TRACKING_USERNAME
              envVar: MLFLOW_TRACKING_USERNAME
            optional: false
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: MAVEX_AWS_ENDPOINT_URL
            optional: true
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shm
          podMetadata:
            labels:
              mavex/role: task
              sidecar.istio.io/inject: 'false'
          secretAsEnv:
          - keyToEnv:
            - envVar: MAVEX_REDIS_PASSWORD
              secretKey: MAVEX_REDIS_PASSWORD
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: false
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          - keyToEnv:
            - envVar: MAVEX_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: MAVEX_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: MAVEX_AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: MAVEX_READER_KEY
              secretKey: MAVEX_READER_KEY
            - envVar: MAVEX_GENERATOR_KEY
              secretKey: MAVEX_GENERATOR_KEY
            optional: true
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-compute-features:
          configMapAsEnv:
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: MAVEX_STORE
              envVar: MAVEX_STORE
            - configMapKey: MAVEX_MLFLOW
              envVar: MAVEX_MLFLOW
            - configMapKey: MAVEX_REDIS
              envVar: MAVEX_REDIS
            - configMapKey: AWS_REGION
              envVar: MAVEX_AWS_REGION
            - configMapKey: MLFLOW_TRACKING_USERNAME
              envVar: MLFLOW_TRACKING_USERNAME
            optional: false
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: MAVEX_AWS_ENDPOINT_URL
            optional: true
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shm
          podMetadata:
            labels:
              mavex/role: task
              sidecar.istio.io/inject: 'false'
          secretAsEnv:
          - keyToEnv:
            - envVar: MAVEX_REDIS_PASSWORD
              secretKey: MAVEX_REDIS_PASSWORD
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: false
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          - keyToEnv:
            - envVar: MAVEX_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: MAVEX_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: MAVEX_AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: MAVEX_READER_KEY
              secretKey: MAVEX_READER_KEY
            - envVar: MAVEX_GENERATOR_KEY
              secretKey: MAVEX_GENERATOR_KEY
            optional: true
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-compute-features-2:
          configMapAsEnv:
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: MAVEX_STORE
              envVar: MAVEX_STORE
            - configMapKey: MAVEX_MLFLOW
              envVar: MAVEX_MLFLOW
            - configMapKey: MAVEX_REDIS
              envVar: MAVEX_REDIS
            - configMapKey: AWS_REGION
              envVar: MAVEX_AWS_REGION
            - configMapKey: MLFLOW_TRACKING_USERNAME
              envVar: MLFLOW_TRACKING_USERNAME
            optional: false
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: MAVEX_AWS_ENDPOINT_URL
            optional: true
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shm
          podMetadata:
            labels:
              mavex/role: task
              sidecar.istio.io/inject: 'false'
          secretAsEnv:
          - keyToEnv:
            - envVar: MAVEX_REDIS_PASSWORD
              secretKey: MAVEX_REDIS_PASSWORD
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: false
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          - keyToEnv:
            - envVar: MAVEX_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: MAVEX_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: MAVEX_AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: MAVEX_READER_KEY
              secretKey: MAVEX_READER_KEY
            - envVar: MAVEX_GENERATOR_KEY
              secretKey: MAVEX_GENERATOR_KEY
            optional: true
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-compute-features-3:
          configMapAsEnv:
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: MAVEX_STORE
              envVar: MAVEX_STORE
            - configMapKey: MAVEX_MLFLOW
              envVar: MAVEX_MLFLOW
            - configMapKey: MAVEX_REDIS
              envVar: MAVEX_REDIS
            - configMapKey: AWS_REGION
              envVar: MAVEX_AWS_REGION
            - configMapKey: MLFLOW_TRACKING_USERNAME
              envVar: MLFLOW_TRACKING_USERNAME
            optional: false
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: MAVEX_AWS_ENDPOINT_URL
            optional: true
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shm
          podMetadata:
            labels:
              mavex/role: task
              sidecar.istio.io/inject: 'false'
          secretAsEnv:
          - keyToEnv:
            - envVar: MAVEX_REDIS_PASSWORD
              secretKey: MAVEX_REDIS_PASSWORD
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: false
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          - keyToEnv:
            - envVar: MAVEX_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: MAVEX_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: MAVEX_AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: MAVEX_READER_KEY
              secretKey: MAVEX_READER_KEY
            - envVar: MAVEX_GENERATOR_KEY
              secretKey: MAVEX_GENERATOR_KEY
            optional: true
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-compute-features-4:
          configMapAsEnv:
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: MAVEX_STORE
              envVar: MAVEX_STORE
            - configMapKey: MAVEX_MLFLOW
              envVar: MAVEX_MLFLOW
            - configMapKey: MAVEX_REDIS
              envVar: MAVEX_REDIS
            - configMapKey: AWS_REGION
              envVar: MAVEX_AWS_REGION
            - configMapKey: MLFLOW_TRACKING_USERNAME
              envVar: MLFLOW_TRACKING_USERNAME
            optional: false
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: MAVEX_AWS_ENDPOINT_URL
            optional: true
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shm
          podMetadata:
            labels:
              mavex/role: task
              sidecar.istio.io/inject: 'false'
          secretAsEnv:
          - keyToEnv:
            - envVar: MAVEX_REDIS_PASSWORD
              secretKey: MAVEX_REDIS_PASSWORD
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: false
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          - keyToEnv:
            - envVar: MAVEX_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: MAVEX_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: MAVEX_AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: MAVEX_READER_KEY
              secretKey: MAVEX_READER_KEY
            - envVar: MAVEX_GENERATOR_KEY
              secretKey: MAVEX_GENERATOR_KEY
            optional: true
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-deploy-release:
          configMapAsEnv:
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: MAVEX_STORE
              envVar: MAVEX_STORE
            - configMapKey: MAVEX_MLFLOW
              envVar: MAVEX_MLFLOW
            - configMapKey: MAVEX_REDIS
              envVar: MAVEX_REDIS
            - configMapKey: AWS_REGION
              envVar: MAVEX_AWS_REGION
            - configMapKey: MLFLOW_TRACKING_USERNAME
              envVar: MLFLOW_TRACKING_USERNAME
            optional: false
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: MAVEX_AWS_ENDPOINT_URL
            optional: true
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shm
          podMetadata:
            labels:
              mavex/role: task
              sidecar.istio.io/inject: 'false'
          secretAsEnv:
          - keyToEnv:
            - envVar: MAVEX_REDIS_PASSWORD
              secretKey: MAVEX_REDIS_PASSWORD
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: false
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          - keyToEnv:
            - envVar: MAVEX_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: MAVEX_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: MAVEX_AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: MAVEX_READER_KEY
              secretKey: MAVEX_READER_KEY
            - envVar: MAVEX_GENERATOR_KEY
              secretKey: MAVEX_GENERATOR_KEY
            optional: true
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-end-early:
          configMapAsEnv:
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: MAVEX_STORE
              envVar: MAVEX_STORE
            - configMapKey: MAVEX_MLFLOW
              envVar: MAVEX_MLFLOW
            - configMapKey: MAVEX_REDIS
              envVar: MAVEX_REDIS
            - configMapKey: AWS_REGION
              envVar: MAVEX_AWS_REGION
            - configMapKey: MLFLOW_TRACKING_USERNAME
              envVar: MLFLOW_TRACKING_USERNAME
            optional: false
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: MAVEX_AWS_ENDPOINT_URL
            optional: true
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shm
          podMetadata:
            labels:
              mavex/role: task
              sidecar.istio.io/inject: 'false'
          secretAsEnv:
          - keyToEnv:
            - envVar: MAVEX_REDIS_PASSWORD
              secretKey: MAVEX_REDIS_PASSWORD
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: false
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          - keyToEnv:
            - envVar: MAVEX_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: MAVEX_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: MAVEX_AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: MAVEX_READER_KEY
              secretKey: MAVEX_READER_KEY
            - envVar: MAVEX_GENERATOR_KEY
              secretKey: MAVEX_GENERATOR_KEY
            optional: true
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-evaluate-release:
          configMapAsEnv:
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: MAVEX_STORE
              envVar: MAVEX_STORE
            - configMapKey: MAVEX_MLFLOW
              envVar: MAVEX_MLFLOW
            - configMapKey: MAVEX_REDIS
              envVar: MAVEX_REDIS
            - configMapKey: AWS_REGION
              envVar: MAVEX_AWS_REGION
            - configMapKey: MLFLOW_TRACKING_USERNAME
              envVar: MLFLOW_TRACKING_USERNAME
            optional: false
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: MAVEX_AWS_ENDPOINT_URL
            optional: true
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shm
          podMetadata:
            labels:
              mavex/role: task
              sidecar.istio.io/inject: 'false'
          secretAsEnv:
          - keyToEnv:
            - envVar: MAVEX_REDIS_PASSWORD
              secretKey: MAVEX_REDIS_PASSWORD
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: false
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          - keyToEnv:
            - envVar: MAVEX_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: MAVEX_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: MAVEX_AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: MAVEX_READER_KEY
              secretKey: MAVEX_READER_KEY
            - envVar: MAVEX_GENERATOR_KEY
              secretKey: MAVEX_GENERATOR_KEY
            optional: true
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-fetch-models:
          configMapAsEnv:
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: MAVEX_STORE
              envVar: MAVEX_STORE
            - configMapKey: MAVEX_MLFLOW
              envVar: MAVEX_MLFLOW
            - configMapKey: MAVEX_REDIS
              envVar: MAVEX_REDIS
            - configMapKey: AWS_REGION
              envVar: MAVEX_AWS_REGION
            - configMapKey: MLFLOW_TRACKING_USERNAME
              envVar: MLFLOW_TRACKING_USERNAME
            optional: false
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: MAVEX_AWS_ENDPOINT_URL
            optional: true
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shm
          podMetadata:
            labels:
              mavex/role: task
              sidecar.istio.io/inject: 'false'
          secretAsEnv:
          - keyToEnv:
            - envVar: MAVEX_REDIS_PASSWORD
              secretKey: MAVEX_REDIS_PASSWORD
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: false
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          - keyToEnv:
            - envVar: MAVEX_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: MAVEX_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: MAVEX_AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: MAVEX_READER_KEY
              secretKey: MAVEX_READER_KEY
            - envVar: MAVEX_GENERATOR_KEY
              secretKey: MAVEX_GENERATOR_KEY
            optional: true
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-gate-quality:
          configMapAsEnv:
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: MAVEX_STORE
              envVar: MAVEX_STORE
            - configMapKey: MAVEX_MLFLOW
              envVar: MAVEX_MLFLOW
            - configMapKey: MAVEX_REDIS
              envVar: MAVEX_REDIS
            - configMapKey: AWS_REGION
              envVar: MAVEX_AWS_REGION
            - configMapKey: MLFLOW_TRACKING_USERNAME
              envVar: MLFLOW_TRACKING_USERNAME
            optional: false
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: MAVEX_AWS_ENDPOINT_URL
            optional: true
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shm
          podMetadata:
            labels:
              mavex/role: task
              sidecar.istio.io/inject: 'false'
          secretAsEnv:
          - keyToEnv:
            - envVar: MAVEX_REDIS_PASSWORD
              secretKey: MAVEX_REDIS_PASSWORD
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: false
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          - keyToEnv:
            - envVar: MAVEX_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: MAVEX_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: MAVEX_AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: MAVEX_READER_KEY
              secretKey: MAVEX_READER_KEY
            - envVar: MAVEX_GENERATOR_KEY
              secretKey: MAVEX_GENERATOR_KEY
            optional: true
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-gate-serving:
          configMapAsEnv:
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: MAVEX_STORE
              envVar: MAVEX_STORE
            - configMapKey: MAVEX_MLFLOW
              envVar: MAVEX_MLFLOW
            - configMapKey: MAVEX_REDIS
              envVar: MAVEX_REDIS
            - configMapKey: AWS_REGION
              envVar: MAVEX_AWS_REGION
            - configMapKey: MLFLOW_TRACKING_USERNAME
              envVar: MLFLOW_TRACKING_USERNAME
            optional: false
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: MAVEX_AWS_ENDPOINT_URL
            optional: true
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shm
          podMetadata:
            labels:
              mavex/role: task
              sidecar.istio.io/inject: 'false'
          secretAsEnv:
          - keyToEnv:
            - envVar: MAVEX_REDIS_PASSWORD
              secretKey: MAVEX_REDIS_PASSWORD
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: false
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          - keyToEnv:
            - envVar: MAVEX_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: MAVEX_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: MAVEX_AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: MAVEX_READER_KEY
              secretKey: MAVEX_READER_KEY
            - envVar: MAVEX_GENERATOR_KEY
              secretKey: MAVEX_GENERATOR_KEY
            optional: true
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-index-knowledge:
          configMapAsEnv:
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: MAVEX_STORE
              envVar: MAVEX_STORE
            - configMapKey: MAVEX_MLFLOW
              envVar: MAVEX_MLFLOW
            - configMapKey: MAVEX_REDIS
              envVar: MAVEX_REDIS
            - configMapKey: AWS_REGION
              envVar: MAVEX_AWS_REGION
            - configMapKey: MLFLOW_TRACKING_USERNAME
              envVar: MLFLOW_TRACKING_USERNAME
            optional: false
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: MAVEX_AWS_ENDPOINT_URL
            optional: true
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shm
          podMetadata:
            labels:
              mavex/role: task
              sidecar.istio.io/inject: 'false'
          secretAsEnv:
          - keyToEnv:
            - envVar: MAVEX_REDIS_PASSWORD
              secretKey: MAVEX_REDIS_PASSWORD
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: false
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          - keyToEnv:
            - envVar: MAVEX_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: MAVEX_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: MAVEX_AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: MAVEX_READER_KEY
              secretKey: MAVEX_READER_KEY
            - envVar: MAVEX_GENERATOR_KEY
              secretKey: MAVEX_GENERATOR_KEY
            optional: true
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-plan-shards:
          configMapAsEnv:
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: MAVEX_STORE
              envVar: MAVEX_STORE
            - configMapKey: MAVEX_MLFLOW
              envVar: MAVEX_MLFLOW
            - configMapKey: MAVEX_REDIS
              envVar: MAVEX_REDIS
            - configMapKey: AWS_REGION
              envVar: MAVEX_AWS_REGION
            - configMapKey: MLFLOW_TRACKING_USERNAME
              envVar: MLFLOW_TRACKING_USERNAME
            optional: false
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: MAVEX_AWS_ENDPOINT_URL
            optional: true
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shm
          podMetadata:
            labels:
              mavex/role: task
              sidecar.istio.io/inject: 'false'
          secretAsEnv:
          - keyToEnv:
            - envVar: MAVEX_REDIS_PASSWORD
              secretKey: MAVEX_REDIS_PASSWORD
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: false
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          - keyToEnv:
            - envVar: MAVEX_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: MAVEX_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: MAVEX_AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: MAVEX_READER_KEY
              secretKey: MAVEX_READER_KEY
            - envVar: MAVEX_GENERATOR_KEY
              secretKey: MAVEX_GENERATOR_KEY
            optional: true
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-register-release:
          configMapAsEnv:
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: MAVEX_STORE
              envVar: MAVEX_STORE
            - configMapKey: MAVEX_MLFLOW
              envVar: MAVEX_MLFLOW
            - configMapKey: MAVEX_REDIS
              envVar: MAVEX_REDIS
            - configMapKey: AWS_REGION
              envVar: MAVEX_AWS_REGION
            - configMapKey: MLFLOW_TRACKING_USERNAME
              envVar: MLFLOW_TRACKING_USERNAME
            optional: false
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: MAVEX_AWS_ENDPOINT_URL
            optional: true
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shm
          podMetadata:
            labels:
              mavex/role: task
              sidecar.istio.io/inject: 'false'
          secretAsEnv:
          - keyToEnv:
            - envVar: MAVEX_REDIS_PASSWORD
              secretKey: MAVEX_REDIS_PASSWORD
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: false
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          - keyToEnv:
            - envVar: MAVEX_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: MAVEX_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: MAVEX_AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: MAVEX_READER_KEY
              secretKey: MAVEX_READER_KEY
            - envVar: MAVEX_GENERATOR_KEY
              secretKey: MAVEX_GENERATOR_KEY
            optional: true
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-report-drift:
          configMapAsEnv:
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: MAVEX_STORE
              envVar: MAVEX_STORE
            - configMapKey: MAVEX_MLFLOW
              envVar: MAVEX_MLFLOW
            - configMapKey: MAVEX_REDIS
              envVar: MAVEX_REDIS
            - configMapKey: AWS_REGION
              envVar: MAVEX_AWS_REGION
            - configMapKey: MLFLOW_TRACKING_USERNAME
              envVar: MLFLOW_TRACKING_USERNAME
            optional: false
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: MAVEX_AWS_ENDPOINT_URL
            optional: true
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shm
          podMetadata:
            labels:
              mavex/role: task
              sidecar.istio.io/inject: 'false'
          secretAsEnv:
          - keyToEnv:
            - envVar: MAVEX_REDIS_PASSWORD
              secretKey: MAVEX_REDIS_PASSWORD
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: false
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          - keyToEnv:
            - envVar: MAVEX_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: MAVEX_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: MAVEX_AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: MAVEX_READER_KEY
              secretKey: MAVEX_READER_KEY
            - envVar: MAVEX_GENERATOR_KEY
              secretKey: MAVEX_GENERATOR_KEY
            optional: true
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-report-drift-2:
          configMapAsEnv:
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: MAVEX_STORE
              envVar: MAVEX_STORE
            - configMapKey: MAVEX_MLFLOW
              envVar: MAVEX_MLFLOW
            - configMapKey: MAVEX_REDIS
              envVar: MAVEX_REDIS
            - configMapKey: AWS_REGION
              envVar: MAVEX_AWS_REGION
            - configMapKey: MLFLOW_TRACKING_USERNAME
              envVar: MLFLOW_TRACKING_USERNAME
            optional: false
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: MAVEX_AWS_ENDPOINT_URL
            optional: true
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shm
          podMetadata:
            labels:
              mavex/role: task
              sidecar.istio.io/inject: 'false'
          secretAsEnv:
          - keyToEnv:
            - envVar: MAVEX_REDIS_PASSWORD
              secretKey: MAVEX_REDIS_PASSWORD
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: false
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          - keyToEnv:
            - envVar: MAVEX_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: MAVEX_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: MAVEX_AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: MAVEX_READER_KEY
              secretKey: MAVEX_READER_KEY
            - envVar: MAVEX_GENERATOR_KEY
              secretKey: MAVEX_GENERATOR_KEY
            optional: true
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-train-validator:
          configMapAsEnv:
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: MAVEX_STORE
              envVar: MAVEX_STORE
            - configMapKey: MAVEX_MLFLOW
              envVar: MAVEX_MLFLOW
            - configMapKey: MAVEX_REDIS
              envVar: MAVEX_REDIS
            - configMapKey: AWS_REGION
              envVar: MAVEX_AWS_REGION
            - configMapKey: MLFLOW_TRACKING_USERNAME
              envVar: MLFLOW_TRACKING_USERNAME
            optional: false
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: MAVEX_AWS_ENDPOINT_URL
            optional: true
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shm
          podMetadata:
            labels:
              mavex/role: task
              sidecar.istio.io/inject: 'false'
          secretAsEnv:
          - keyToEnv:
            - envVar: MAVEX_REDIS_PASSWORD
              secretKey: MAVEX_REDIS_PASSWORD
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: false
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          - keyToEnv:
            - envVar: MAVEX_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: MAVEX_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: MAVEX_AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: MAVEX_READER_KEY
              secretKey: MAVEX_READER_KEY
            - envVar: MAVEX_GENERATOR_KEY
              secretKey: MAVEX_GENERATOR_KEY
            optional: true
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
          tolerations:
          - effect: NoSchedule
            key: nvidia.com/gpu
            operator: Exists
        exec-tune-generator:
          configMapAsEnv:
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: MAVEX_STORE
              envVar: MAVEX_STORE
            - configMapKey: MAVEX_MLFLOW
              envVar: MAVEX_MLFLOW
            - configMapKey: MAVEX_REDIS
              envVar: MAVEX_REDIS
            - configMapKey: AWS_REGION
              envVar: MAVEX_AWS_REGION
            - configMapKey: MLFLOW_TRACKING_USERNAME
              envVar: MLFLOW_TRACKING_USERNAME
            optional: false
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: MAVEX_AWS_ENDPOINT_URL
            optional: true
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shm
          podMetadata:
            labels:
              mavex/role: task
              sidecar.istio.io/inject: 'false'
          secretAsEnv:
          - keyToEnv:
            - envVar: MAVEX_REDIS_PASSWORD
              secretKey: MAVEX_REDIS_PASSWORD
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: false
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          - keyToEnv:
            - envVar: MAVEX_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: MAVEX_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: MAVEX_AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: MAVEX_READER_KEY
              secretKey: MAVEX_READER_KEY
            - envVar: MAVEX_GENERATOR_KEY
              secretKey: MAVEX_GENERATOR_KEY
            optional: true
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-validate-data:
          configMapAsEnv:
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: MAVEX_STORE
              envVar: MAVEX_STORE
            - configMapKey: MAVEX_MLFLOW
              envVar: MAVEX_MLFLOW
            - configMapKey: MAVEX_REDIS
              envVar: MAVEX_REDIS
            - configMapKey: AWS_REGION
              envVar: MAVEX_AWS_REGION
            - configMapKey: MLFLOW_TRACKING_USERNAME
              envVar: MLFLOW_TRACKING_USERNAME
            optional: false
          - configMapName: mavex
            configMapNameParameter:
              runtimeValue:
                constant: mavex
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: MAVEX_AWS_ENDPOINT_URL
            optional: true
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shm
          podMetadata:
            labels:
              mavex/role: task
              sidecar.istio.io/inject: 'false'
          secretAsEnv:
          - keyToEnv:
            - envVar: MAVEX_REDIS_PASSWORD
              secretKey: MAVEX_REDIS_PASSWORD
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: false
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          - keyToEnv:
            - envVar: MAVEX_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: MAVEX_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: MAVEX_AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: MAVEX_READER_KEY
              secretKey: MAVEX_READER_KEY
            - envVar: MAVEX_GENERATOR_KEY
              secretKey: MAVEX_GENERATOR_KEY
            optional: true
            secretName: mavex
            secretNameParameter:
              runtimeValue:
                constant: mavex
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
