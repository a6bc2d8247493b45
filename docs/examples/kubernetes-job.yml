# Measures a new volume of the class that will hold the WAL:
#   kubectl apply -f kubernetes-job.yml
#   kubectl logs --follow job/walprobe > report.json
# The image is the one that `./dev package` makes. Put it in your registry first:
#   skopeo copy oci-archive:dist/walprobe-1.0.0-amd64.oci.tar docker://REGISTRY/walprobe:1.0.0
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: walprobe
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: wal
  resources:
    requests:
      storage: 20Gi  # As large as the real one: a cloud volume's speed depends on its size.
---
apiVersion: batch/v1
kind: Job
metadata:
  name: walprobe
spec:
  backoffLimit: 0
  activeDeadlineSeconds: 900
  template:
    spec:
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        runAsUser: 26
        fsGroup: 26
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: walprobe
          image: REGISTRY/walprobe:1.0.0
          # The log joins both streams, so --quiet keeps the progress out of the JSON.
          command: [/walprobe, run, /wal, --quiet, --format, json]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            # No CPU limit: throttling would show as stalls of the disk.
            requests: {cpu: "2", memory: 512Mi}
          volumeMounts:
            - {name: wal, mountPath: /wal}
      volumes:
        - name: wal
          persistentVolumeClaim: {claimName: walprobe}
