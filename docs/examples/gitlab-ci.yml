# For .gitlab-ci.yml. The runner is the machine under test, with walprobe installed.
qualify-wal-disk:
  tags: [database]
  resource_group: wal-disk  # Two runs at once would measure each other.
  script:
    # The exit code fails the job. GitLab only displays the JUnit report.
    - >
      walprobe run /srv/pg/wal --policy policy.json
      --output report.json --output report.html --output junit.xml
  artifacts:
    when: always
    paths: [report.json, report.html]
    reports:
      junit: junit.xml
