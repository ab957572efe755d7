# The image needs only the binary, as its entrypoint, and the public certificate authorities.
# The configuration has store and reports under /var/lib/tieout, and
# api_key_file: /run/secrets/tieout/lumx-key.
# Copy this with "balances" for "run" and the schedule "0 0 1 * *", for the month-end close.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: tieout
spec:
  schedule: "0 2 * * *"
  timeZone: America/Sao_Paulo
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      podFailurePolicy:
        rules: # open findings (3) and bad configuration (2) are not mended by running again
          - action: FailJob
            onExitCodes: {operator: In, values: [2, 3]}
      template:
        spec:
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            fsGroup: 65532
            fsGroupChangePolicy: OnRootMismatch # or each start opens the store and reports to the group
          containers:
            - name: tieout
              image: registry.example.com/tieout:latest
              args: [run, --config, /etc/tieout/tieout.yaml]
              resources:
                limits: {memory: 2Gi}
              securityContext: {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false}
              volumeMounts:
                - {name: config, mountPath: /etc/tieout, readOnly: true}
                - {name: secrets, mountPath: /run/secrets/tieout, readOnly: true}
                - {name: data, mountPath: /var/lib/tieout}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - {name: config, configMap: {name: tieout}}
            - {name: secrets, secret: {secretName: tieout}}
            - {name: data, persistentVolumeClaim: {claimName: tieout}}
            - {name: tmp, emptyDir: {}}
