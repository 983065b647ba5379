apiVersion: v2
name: a
version: 1.0.0
