# Takes every host to the locked team. hermes-distro and git must be installed
# there, and the play must run as the user who runs Hermes.
#
#   ansible-playbook -i inventory playbook.yaml -e team_src=/path/to/team
- name: Sync a team of Hermes agents
  hosts: all
  gather_facts: false
  vars:
    # The folder here with hermes-team.yaml, its lock and any sources beside them.
    team_src: "{{ playbook_dir }}/../team"
  tasks:
    # This deletes nothing. If a source is a plain directory and loses a file, remove
    # the hosts' copy too, or sync refuses it as not what was locked.
    - name: Copy the team
      ansible.builtin.copy:
        src: "{{ team_src }}/"
        dest: "{{ team_dir | default('~/hermes-team') }}/"
        mode: preserve # whether a file is executable is part of what is locked
      register: copied

    - name: Sync, and audit also if that fails
      environment: "{{ {'HERMES_HOME': hermes_home} if hermes_home is defined else {} }}"
      check_mode: false
      block:
        # A dry run reports what would change, so this task also runs with --check,
        # unless the team that it would read has yet to be copied.
        - name: Install exactly the lock
          ansible.builtin.command:
            argv: "{{ [hermes_distro | default('hermes-distro'), 'sync', '--frozen', '--trust-lock', '--yes', '--json']
              + (['--dry-run'] if ansible_check_mode else []) }}"
            chdir: "{{ team_dir | default('~/hermes-team') }}"
          when: not (ansible_check_mode and copied is changed)
          register: sync
          changed_when: (sync.stdout | default('{}', true) | from_json).changed | default(false)
      always:
        - name: Audit what is in force
          ansible.builtin.command:
            argv: ["{{ hermes_distro | default('hermes-distro') }}", audit, --json]
          changed_when: false
