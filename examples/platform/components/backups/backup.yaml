apiVersion: backups.example.com/v1
kind: Schedule
metadata:
  name: ${APP}
spec:
  cron: ${BACKUP_CRON:=0 3 * * *}
