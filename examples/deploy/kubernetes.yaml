# One agent of a team, whose home is synced before it starts. First store the
# team, whose sources must be git URLs or registry names:
#
#   kubectl create configmap hermes-team --from-file=hermes-team.yaml --from-file=hermes-team.lock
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
      securityContext: {runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000, fsGroupChangePolicy: OnRootMismatch}
      initContainers:
        - name: sync
          # An image of yours with Hermes, hermes-distro and git. For private
          # sources, mount git's credentials too.
          image: &image images.example.com/hermes:0.18.2
          command: [hermes-distro, sync, /team/hermes-team.yaml, --frozen, --yes, --json]
          env: &env
            - {name: HOME, value: /data}
          volumeMounts:
            - {name: home, mountPath: /data}
            - {name: team, mountPath: /team, readOnly: true}
      containers:
        - name: gateway
          image: *image
          command: [hermes, -p, orchestrator, gateway, run]
          env: *env
          volumeMounts:
            - {name: home, mountPath: /data}
      volumes:
        - name: team
          configMap: {name: hermes-team}
  # Memories and sessions live here. With nothing to do, sync needs no network,
  # so a pod restarts even while the git server is down.
  volumeClaimTemplates:
    - metadata:
        name: home
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
