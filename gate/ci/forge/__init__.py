"""The forge: the event that started the job, the runner's commands and files, and the pull request."""
