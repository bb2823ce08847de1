apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-settings
  annotations:
    argocd.argoproj.io/sync-wave: {{ .Values.settingsWave | quote }}
