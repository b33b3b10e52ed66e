(* Tells by the exit code what exception a program died of. *)

let () =
  Printexc.set_uncaught_exception_handler (fun error _ ->
      prerr_endline ("Exception: " ^ Printexc.to_string error);
      exit
        (match error with
        | Assert_failure _ -> 241
        | End_of_file | Failure _ | Invalid_argument _ | Not_found | Scanf.Scan_failure _ -> 242
        | _ -> 243))
