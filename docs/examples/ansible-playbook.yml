# Measures every host and summarizes the fleet:
#   ansible-playbook -i inventory ansible-playbook.yml -e walprobe_binary=$PWD/walprobe
# The binary should be the static one. Set wal_dir for each host or group where it differs.
- name: Measure the WAL disks
  hosts: all
  gather_facts: false
  vars: &paths
    reports: "{{ walprobe_reports | default(playbook_dir ~ '/reports') }}"
  tasks:
    - name: Forget the last report, so that a host that fails now is missed
      ansible.builtin.file:
        path: "{{ reports }}/{{ inventory_hostname }}.json"
        state: absent
      delegate_to: localhost
      become: false

    - name: Make a private directory
      ansible.builtin.tempfile:
        state: directory
        path: /var/tmp
      register: work

    - name: Measure
      block:
        - name: Copy the binary
          ansible.builtin.copy:
            src: "{{ walprobe_binary }}"
            dest: "{{ work.path }}/walprobe"
            mode: "0755"

        - name: Run it
          ansible.builtin.command:
            argv: "{{ [work.path ~ '/walprobe', 'run', wal_dir | default('/srv/pg/wal'), '--quiet',
                       '--output', work.path ~ '/report.json'] + walprobe_options | default([]) }}"
          register: measured
          # An unsafe disk (1) and a failed run (3) still leave a report, for the summary to judge.
          failed_when: measured.rc not in [0, 1, 3]
          changed_when: false

        - name: Fetch the report
          ansible.builtin.fetch:
            src: "{{ work.path }}/report.json"
            dest: "{{ reports }}/{{ inventory_hostname }}.json"
            flat: true
      always:
        - name: Clean up
          ansible.builtin.file:
            path: "{{ work.path }}"
            state: absent

- name: Summarize the fleet
  hosts: localhost
  connection: local
  gather_facts: false
  become: false
  vars: *paths
  tasks:
    - name: Summarize every host of the inventory
      ansible.builtin.command:
        argv: "{{ [walprobe_binary, 'summarize', '--output', 'fleet.html', '--output', 'fleet.csv']
                  + groups['all'] | map('regex_replace', '$', '.json') | list }}"
        chdir: "{{ reports }}"
      register: summary
      failed_when: false
      changed_when: false

    - name: Show the summary, and fail if a host did
      ansible.builtin.debug:
        msg: "{{ summary.stdout_lines + summary.stderr_lines }}"
      failed_when: summary.rc != 0
