# Measures a new volume of the storage class that will hold the WAL, here `fast`. The Job fails if the
# volume cannot hold a cluster, is unsafe, or misses the default policy:
#
#   sed s/STORAGE_CLASS/fast/ kubernetes-job.yml | kubectl create -f -
#   kubectl wait job/walprobe --for='jsonpath={.status.conditions[0].status}=True' --timeout=16m
#   kubectl logs job/walprobe | grep -v ^walprobe: > report.json
#   kubectl delete job/walprobe --cascade=foreground
#
# The wait ends when the Job has succeeded or failed. The volume's claim is deleted with the Job, or
# a day later if you forget. A class with `reclaimPolicy: Retain` keeps the disk itself.
#
# `./dev package` makes the image. Load it onto the nodes, or copy it to your registry and name that
# below: skopeo copy oci-archive:dist/walprobe-1.1.0-amd64.oci.tar docker://REGISTRY/walprobe:1.1.0
apiVersion: batch/v1
kind: Job
metadata:
  name: walprobe
spec:
  backoffLimit: 0
  activeDeadlineSeconds: 900
  ttlSecondsAfterFinished: 86400
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 26
        fsGroup: 26
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: walprobe
          image: localhost/walprobe:1.1.0
          # The log joins both streams, so --quiet keeps the progress out of the JSON. After a
          # failure, lines that begin with "walprobe:" give the reasons.
          command: [/walprobe, run, /wal, --policy, default, --quiet, --format, json]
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
          ephemeral:
            volumeClaimTemplate:
              spec:
                accessModes: [ReadWriteOnce]
                storageClassName: STORAGE_CLASS
                resources:
                  requests:
                    storage: 20Gi  # As large as the real one: a cloud volume's speed depends on its size.
