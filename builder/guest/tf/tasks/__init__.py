"""One program for each job of tensorflow_messages.py: python3 -m guest.tf.tasks.NAME JOB.json."""
