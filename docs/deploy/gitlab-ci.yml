# Builds Mesa's RADV, hands the build to the workers, and measures it.
# Set VKDYNO_SERVER and VKDYNO_TOKEN (scope `submit`) as masked CI/CD variables.
variables:
  VKDYNO_PROJECT: mesa
  DRIVERS: /opt/vkdyno/drivers # Writable here, and mounted at the same path on the workers.
  DRIVER: mesa-$CI_COMMIT_SHORT_SHA

stages: [build, measure]

driver:
  stage: build
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - meson setup build --prefix "$DRIVERS/$DRIVER" --buildtype release -Dvulkan-drivers=amd -Dgallium-drivers=
    - meson install -C build --destdir "$DRIVERS/.staging-$CI_JOB_ID"
    # A rename, so that no worker sees half a build.
    - test -e "$DRIVERS/$DRIVER" || mv "$DRIVERS/.staging-$CI_JOB_ID$DRIVERS/$DRIVER" "$DRIVERS/"
    - rm -r "$DRIVERS/.staging-$CI_JOB_ID"
    - test "$CI_PIPELINE_SOURCE" != schedule || ln -sfn "$DRIVER" "$DRIVERS/mesa-nightly"

nightly:
  stage: measure
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - vkdyno submit peak --driver "$DRIVER" --device radeon --placement each --expires 8h --wait
    - vkdyno compare HEAD # Against the last night that was measured.

merge-request:
  stage: measure
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - api() { curl -sS --fail-with-body --oauth2-bearer "$VKDYNO_TOKEN" "$VKDYNO_SERVER/api/v1/$1" "${@:2}"; }
    - |
      job=$(jq -n '{project: env.VKDYNO_PROJECT, benchmarks: ["peak"], device: "radeon", expires_s: 7200,
                    base: {driver: "mesa-nightly"}, head: {driver: env.DRIVER}}' | api jobs -d @- | jq .id)
    - vkdyno jobs "$job" --wait || status=$? # 1 on a regression
    - api "compare?job=$job&format=markdown" > report.md
    - exit "${status:-0}"
  artifacts:
    when: always
    expose_as: vkdyno
    paths: [report.md]
