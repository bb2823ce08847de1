{{- if .Values.indexing }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-index
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: index
          image: registry.example.com/wiki:1.0.0
          envFrom:
            - configMapRef:
                name: {{ .Release.Name }}-settings
{{- end }}
