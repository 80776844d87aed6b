# One agent of a team, whose home is synced before it starts. First store the
# team, whose sources must be git URLs or registry names:
#
#   kubectl create configmap hermes-team --from-file=hermes-team.yaml --from-file=hermes-team.lock
#
# Add a --from-file for its policy and for each soul, which must lie beside it.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: orchestrator
spec:
  serviceName: orchestrator
  replicas: 1
  selector:
    matchLabels: {app: orchestrator}
  template:
    metadata:
      labels: {app: orchestrator}
    spec:
      # The user "hermes" of Hermes's own image.
      securityContext: {runAsUser: 10000, runAsGroup: 10000, fsGroup: 10000, fsGroupChangePolicy: OnRootMismatch}
      initContainers:
        - name: sync
          # Hermes's image, which has git, with hermes-distro added. For private
          # sources, mount git's credentials too.
          image: &image images.example.com/hermes:0.18.2
          command: [hermes-distro, sync, /team/hermes-team.yaml, --frozen, --trust-lock, --yes, --json]
          # An image may set HERMES_HOME, which wins over HOME. Hermes's own also
          # lets the agent write only under /opt/data, so the volume is there.
          env: &env
            - {name: HERMES_HOME, value: /opt/data}
            - {name: HOME, value: /opt/data}
          volumeMounts:
            - {name: home, mountPath: /opt/data}
            - {name: team, mountPath: /team, readOnly: true}
      containers:
        - name: gateway
          image: *image
          command: [hermes, -p, orchestrator, gateway, run]
          env: *env
          volumeMounts:
            - {name: home, mountPath: /opt/data}
      volumes:
        - name: team
          configMap: {name: hermes-team}
  # Memories and sessions live here. With nothing to do, sync needs no network,
  # so a pod restarts even while the git server is down. Nor does it hear of a
  # revocation then: to recall a release, store the new lock and restart the pod.
  volumeClaimTemplates:
    - metadata:
        name: home
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
